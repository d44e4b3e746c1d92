add_subdirectory(ptx)

find_package(PkgConfig REQUIRED)
pkg_check_modules(unpackers REQUIRED IMPORTED_TARGET libzstd liblz4)

file(GLOB sources CONFIGURE_DEPENDS counts/*.cpp launch/*.cpp output/*.cpp source/*.cpp)
spatter_library(spatter_profiler ${sources})
target_link_libraries(spatter_profiler PUBLIC spatter_platform spatter_ptx
                      PRIVATE nlohmann_json::nlohmann_json PkgConfig::unpackers)

file(GLOB sources CONFIGURE_DEPENDS program/*.cpp)
spatter_program(spatter_profile ${sources})
target_link_libraries(spatter_profile PRIVATE spatter_flags spatter_profiler)

set(runtime_definitions SPATTER_CUDART="" SPATTER_CUDART_FOLDER="")
if(SPATTER_HAS_CUDA)
  add_subdirectory(runtime)
endif()
set_property(SOURCE program/child.cpp PROPERTY COMPILE_DEFINITIONS ${runtime_definitions})

# These run once, on little data, and take far longer to optimise than they ever run.
file(GLOB cold launch/arguments.cpp launch/launch_file.cpp output/*.cpp program/*.cpp source/*.cpp)
set_source_files_properties(${cold} PROPERTIES COMPILE_OPTIONS -O0)
