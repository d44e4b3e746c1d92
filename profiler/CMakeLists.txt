add_subdirectory(ptx)

find_package(PkgConfig REQUIRED)
pkg_check_modules(unpackers REQUIRED IMPORTED_TARGET libzstd liblz4)

spatter_library(spatter_profiler
  application.cpp arguments.cpp buffer_file.cpp buffer_visits.cpp fatbin.cpp kernel_names.cpp
  launch_file.cpp profile_json.cpp recorder.cpp regions.cpp report.cpp signature.cpp source.cpp
  tool.cpp trace.cpp)
target_link_libraries(spatter_profiler PUBLIC spatter_ptx
                      PRIVATE nlohmann_json::nlohmann_json PkgConfig::unpackers)

spatter_program(spatter_profile command_line.cpp main.cpp)
target_link_libraries(spatter_profile PRIVATE spatter_profiler spatter_platform CLI11::CLI11)

# These run once, on little data, and take far longer to optimise than they ever run.
set_source_files_properties(
  arguments.cpp command_line.cpp launch_file.cpp main.cpp profile_json.cpp report.cpp signature.cpp
  source.cpp tool.cpp PROPERTIES COMPILE_OPTIONS -O0)
set_source_files_properties(application.cpp buffer_file.cpp fatbin.cpp kernel_names.cpp
  PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
