find_package(GTest REQUIRED)
include(GoogleTest)

# The first python3 on PATH is often not the one that the system's packages were installed for.
if(NOT SPATTER_PYTHON)
  find_program(python_on_path python3)
  foreach(candidate ${python_on_path} /usr/bin/python3)
    execute_process(COMMAND ${candidate} -c "import matplotlib, pytest, scipy"
                    RESULT_VARIABLE lacks_modules OUTPUT_QUIET ERROR_QUIET)
    if(NOT lacks_modules)
      set(SPATTER_PYTHON ${candidate} CACHE FILEPATH "Python with pytest, SciPy and Matplotlib")
      break()
    endif()
  endforeach()
endif()
if(NOT SPATTER_PYTHON)
  message(STATUS "The Python tests will fail: no python3 has pytest, SciPy and Matplotlib")
  set(SPATTER_PYTHON python3)
endif()

add_library(fake_nvml MODULE platform/fake_nvml.cpp)

spatter_test(unit_test
  allocators/abc_test.cpp harness/limit_test.cpp harness/measure_test.cpp
  harness/probes_test.cpp harness/program_gain_test.cpp harness/rounds_test.cpp
  harness/table_test.cpp
  kernels/check_test.cpp
  patterns/cycle_test.cpp patterns/reorder_test.cpp patterns/reuse_test.cpp
  patterns/traffic_test.cpp patterns/zipf_test.cpp
  platform/energy_test.cpp platform/machine_test.cpp
  LIBRARIES spatter_benchmarks spatter_cuda_runtime)
target_compile_definitions(unit_test PRIVATE SPATTER_FAKE_NVML="$<TARGET_FILE:fake_nvml>")
add_dependencies(unit_test fake_nvml)

spatter_test(files_test
  harness/stream_file_test.cpp patterns/deck_test.cpp patterns/notation_test.cpp
  patterns/table_test.cpp platform/output_test.cpp ../harness/measure/stream_file.cpp
  LIBRARIES spatter_patterns spatter_platform nlohmann_json::nlohmann_json)
target_compile_definitions(files_test
  PRIVATE SPATTER_STREAM_LOGS="${CMAKE_CURRENT_SOURCE_DIR}/stream_logs.json")

spatter_test(conformance_test kernels/conformance_test.cpp
  LIBRARIES spatter_kernels spatter_cuda_runtime)

add_executable(faulty_bench programs/faulty_bench.cpp)
target_link_libraries(faulty_bench PRIVATE spatter_benchmarks spatter_cuda_runtime)

add_executable(bench_with_plain $<TARGET_OBJECTS:spatter_bench_main> programs/plain_benchmarks.cpp)
target_link_libraries(bench_with_plain PRIVATE spatter_benchmarks spatter_cuda_runtime)

foreach(reader deck generator matrix)
  spatter_fuzzer(${reader}_fuzzer fuzz/input_fuzzer.cpp spatter_patterns)
  target_compile_definitions(${reader}_fuzzer PRIVATE SPATTER_FUZZED=${reader})
endforeach()

# The programs, as users run them. Each file is a test of its own, so that they run side by side.
# A test with a COST starts early, so that no long one is left to run alone at the end.
file(GLOB program_tests CONFIGURE_DEPENDS programs/test_*.py)
foreach(file ${program_tests})
  cmake_path(GET file STEM name)
  add_test(NAME programs.${name}
           COMMAND ${SPATTER_PYTHON} -B -m pytest -q -rs -p no:cacheprovider ${file})
  set_tests_properties(programs.${name} PROPERTIES LABELS python TIMEOUT 900 COST 10
                       ENVIRONMENT SPATTER_BUILD=${PROJECT_BINARY_DIR})
endforeach()

add_subdirectory(profiler)
add_subdirectory(cuda_standin)
add_subdirectory(compare)
add_subdirectory(python)
