foreach(name moves support)
  file(READ ${name}.cl ${name})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${name}.cl)
endforeach()
configure_file(sources.cpp.in sources.cpp @ONLY)

spatter_library(spatter_opencl opencl_backend.cpp opencl_workload.cpp programs.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/sources.cpp)
target_include_directories(spatter_opencl SYSTEM PRIVATE ${SPATTER_OPENCL_HPP})
target_compile_definitions(spatter_opencl PRIVATE CL_HPP_ENABLE_EXCEPTIONS
  CL_HPP_TARGET_OPENCL_VERSION=120 CL_HPP_MINIMUM_OPENCL_VERSION=120)
target_link_libraries(spatter_opencl PUBLIC spatter_kernel_core PRIVATE OpenCL::OpenCL)
