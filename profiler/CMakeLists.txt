add_subdirectory(ptx)

find_package(PkgConfig REQUIRED)
pkg_check_modules(unpackers REQUIRED IMPORTED_TARGET libzstd liblz4)

spatter_library(spatter_profiler
  application.cpp arguments.cpp bank_conflicts.cpp buffer_file.cpp buffer_visits.cpp fatbin.cpp
  kernel_names.cpp launch_file.cpp listing.cpp places.cpp profile_json.cpp recorder.cpp regions.cpp
  report.cpp run_folder.cpp shared_recorder.cpp signature.cpp source.cpp tool.cpp trace.cpp)
target_link_libraries(spatter_profiler PUBLIC spatter_ptx
                      PRIVATE nlohmann_json::nlohmann_json PkgConfig::unpackers)

spatter_program(spatter_profile child.cpp command_line.cpp main.cpp program_run.cpp)
target_link_libraries(spatter_profile PRIVATE spatter_profiler spatter_platform CLI11::CLI11)

set(runtime_definitions SPATTER_CUDART="" SPATTER_CUDART_FOLDER="")
if(SPATTER_HAS_CUDA)
  add_subdirectory(runtime)
endif()
set_property(SOURCE child.cpp PROPERTY COMPILE_DEFINITIONS ${runtime_definitions})
set_property(SOURCE run_folder.cpp PROPERTY COMPILE_DEFINITIONS SPATTER_VERSION="${PROJECT_VERSION}")

# These run once, on little data, and take far longer to optimise than they ever run.
set_source_files_properties(
  arguments.cpp child.cpp command_line.cpp fatbin.cpp kernel_names.cpp
  launch_file.cpp listing.cpp main.cpp places.cpp profile_json.cpp program_run.cpp report.cpp
  run_folder.cpp signature.cpp source.cpp tool.cpp PROPERTIES COMPILE_OPTIONS -O0)
set_source_files_properties(application.cpp buffer_file.cpp regions.cpp shared_recorder.cpp trace.cpp
  PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
