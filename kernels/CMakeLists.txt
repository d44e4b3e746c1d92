spatter_library(spatter_kernel_core
  accelerator.cpp backend.cpp family.cpp target_image.cpp workload.cpp)
target_link_libraries(spatter_kernel_core PUBLIC spatter_allocators spatter_patterns spatter_platform)

spatter_family_sources(family_sources)
spatter_whole_library(spatter_families ${family_sources})
target_link_libraries(spatter_families_objects PUBLIC spatter_kernel_core)

# The table of backends. A program that links it also links spatter_cuda_runtime, or a stand-in.
spatter_library(spatter_kernels registry/backends.cpp)
add_library(spatter_cuda_runtime INTERFACE)

add_subdirectory(openmp)
target_link_libraries(spatter_kernels PUBLIC spatter_families spatter_openmp)
foreach(backend opencl cuda)
  string(TOUPPER ${backend} option)
  if(SPATTER_HAS_${option})
    add_subdirectory(${backend})
    target_link_libraries(spatter_kernels PUBLIC spatter_${backend})
    target_compile_definitions(spatter_kernels PRIVATE SPATTER_HAS_${option})
  endif()
endforeach()
