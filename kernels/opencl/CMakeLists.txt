# The programs carry the text of every .cl file, and compile it when they run.
file(GLOB_RECURSE programs CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cl)
foreach(name ${programs})
  file(READ ${name} text)
  string(APPEND sources "      {\"${name}\", R\"cl(${text})cl\"},\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${name})
endforeach()
configure_file(sources.cpp.in sources.cpp @ONLY)

spatter_family_sources(passes)
spatter_whole_library(spatter_opencl buffers.cpp opencl_backend.cpp programs.cpp ${passes}
  ${CMAKE_CURRENT_BINARY_DIR}/sources.cpp)
target_include_directories(spatter_opencl_objects SYSTEM PRIVATE ${SPATTER_OPENCL_HPP})
target_compile_definitions(spatter_opencl_objects PRIVATE CL_HPP_ENABLE_EXCEPTIONS
  CL_HPP_TARGET_OPENCL_VERSION=120 CL_HPP_MINIMUM_OPENCL_VERSION=120)
target_compile_options(spatter_opencl_objects PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(spatter_opencl_objects PUBLIC spatter_kernel_core PRIVATE OpenCL::OpenCL)
