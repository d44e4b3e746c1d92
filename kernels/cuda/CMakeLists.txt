# The kernels link to no runtime of their own, and their PTX is not compressed, so that tests can
# read it, and can run these very objects on a stand-in runtime.
add_library(spatter_cuda_objects OBJECT list_kernels.cu replay_kernels.cu support_kernels.cu)
target_include_directories(spatter_cuda_objects PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(spatter_cuda_objects PRIVATE -Xfatbin=-compress=false -Xptxas=--warn-on-spills
  "$<$<BOOL:${SPATTER_WERROR}>:-Xptxas=--warning-as-error;--Werror=all-warnings>")

spatter_library(spatter_cuda cuda_backend.cpp cuda_workload.cpp l2_window.cpp runtime.cpp
  $<TARGET_OBJECTS:spatter_cuda_objects>)
target_include_directories(spatter_cuda SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(spatter_cuda PUBLIC spatter_kernel_core)

# Static, so that the programs start where there is no driver. The archive comes first because it
# is what needs the runtime.
target_link_libraries(spatter_cuda_runtime INTERFACE spatter_cuda CUDA::cudart_static)
