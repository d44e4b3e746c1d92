foreach(family ${SPATTER_FAMILIES})
  file(GLOB found CONFIGURE_DEPENDS ${family}/*.cu)
  list(APPEND kernels ${found})
endforeach()

# The kernels link to no runtime of their own, so that tests can run these very objects on a
# stand-in runtime.
add_library(spatter_cuda_kernels OBJECT support_kernels.cu ${kernels})
target_include_directories(spatter_cuda_kernels PRIVATE ${PROJECT_SOURCE_DIR})
# With the tests, the gate on the kernels names source lines.
target_compile_options(spatter_cuda_kernels PRIVATE --expt-relaxed-constexpr $<$<BOOL:${SPATTER_TESTS}>:-lineinfo>
  -Xfatbin=-compress-all
  -Xptxas=--warn-on-spills "$<$<CONFIG:Release>:-Xcompiler=-O0>"
  "$<$<BOOL:${SPATTER_WERROR}>:-Xptxas=--warning-as-error;--Werror=all-warnings>")
if(SPATTER_CUDA_GENCODE)
  set_target_properties(spatter_cuda_kernels PROPERTIES CUDA_ARCHITECTURES OFF)
  target_compile_options(spatter_cuda_kernels PRIVATE ${SPATTER_CUDA_GENCODE})
endif()

spatter_family_sources(passes)
spatter_whole_library(spatter_cuda card_memory.cpp cuda_backend.cpp l2_window.cpp runtime.cpp
  timeline.cpp ${passes})
target_include_directories(spatter_cuda_objects SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(spatter_cuda_objects PUBLIC spatter_kernel_core)
target_compile_options(spatter_cuda_objects PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(spatter_cuda INTERFACE spatter_cuda_kernels $<TARGET_OBJECTS:spatter_cuda_kernels>)

# Static, so that the programs start where there is no driver.
target_link_libraries(spatter_cuda_runtime INTERFACE CUDA::cudart_static)
