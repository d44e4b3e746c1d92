find_package(benchmark 1.7 REQUIRED)

string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
string(STRIP "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}}" compiler_flags)
set(fit_to_measure false)
if(compiler_flags MATCHES "-O(2|3|fast)" AND NOT compiler_flags MATCHES "-fsanitize"
   AND NOT SPATTER_SANITIZE)
  set(fit_to_measure true)
endif()
configure_file(build_info.hpp.in build_info.hpp @ONLY)

spatter_library(spatter_harness
  cases/benchmark.cpp cases/case.cpp cases/expand.cpp cases/export.cpp cases/filter.cpp
  cases/parameters.cpp cases/sweeps.cpp cases/user_patterns.cpp
  explain/changes.cpp explain/explainer.cpp explain/export.cpp explain/limit.cpp
  explain/locality.cpp explain/probes.cpp explain/run.cpp explain/subject.cpp explain/text.cpp
  measure/all_ranks.cpp measure/baselines.cpp measure/case_runner.cpp measure/console.cpp
  measure/devices.cpp measure/energy_source.cpp measure/experiment.cpp measure/label.cpp
  measure/measurement.cpp measure/planning.cpp measure/rounds.cpp measure/statistics.cpp
  measure/stream_file.cpp measure/tuner.cpp
  programs/bench.cpp programs/bench_options.cpp programs/program.cpp programs/take_turns.cpp
  report/columns.cpp report/duration.cpp report/library_flags.cpp report/library_run.cpp
  report/report.cpp report/result_file.cpp report/resume.cpp report/row.cpp report/run_cases.cpp
  report/saved_results.cpp report/summary.cpp report/table.cpp)
target_include_directories(spatter_harness PUBLIC ${PROJECT_BINARY_DIR})
target_link_libraries(spatter_harness PUBLIC spatter_kernels
  PRIVATE benchmark::benchmark CLI11::CLI11 nlohmann_json::nlohmann_json)

list(TRANSFORM SPATTER_FAMILIES APPEND .cpp OUTPUT_VARIABLE families)
spatter_whole_library(spatter_benchmarks ${families})
target_link_libraries(spatter_benchmarks_objects PUBLIC spatter_harness PRIVATE benchmark::benchmark)
# Each family names its sweeps alike.
set_target_properties(spatter_benchmarks_objects PROPERTIES UNITY_BUILD OFF)

add_library(spatter_command_objects OBJECT
  programs/spatter_main.cpp programs/spatter_options.cpp programs/spatter_tables.cpp)
spatter_unity(spatter_command_objects)
target_link_libraries(spatter_command_objects PUBLIC spatter_harness)

# Nothing here is timed, and it compiles in half the time.
foreach(library spatter_harness spatter_benchmarks_objects spatter_command_objects)
  target_compile_options(${library} PRIVATE $<$<CONFIG:Release>:-O1>)
endforeach()
set_source_files_properties(programs/bench_options.cpp PROPERTIES COMPILE_OPTIONS -O0)

# 1.7 refuses a unit on --benchmark_min_time, and later versions warn without one.
if(benchmark_VERSION VERSION_GREATER_EQUAL 1.8)
  set(suffix s)
endif()
target_compile_definitions(spatter_harness PRIVATE "SPATTER_SECONDS_SUFFIX=\"${suffix}\"")

spatter_program(spatter_bench programs/bench_main.cpp)
spatter_program(spatter $<TARGET_OBJECTS:spatter_command_objects>)
foreach(program spatter_bench spatter)
  target_link_libraries(${program} PRIVATE spatter_benchmarks spatter_cuda_runtime)
endforeach()
