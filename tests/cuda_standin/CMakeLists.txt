if(NOT SPATTER_HAS_CUDA)
  return()
endif()

set(with_ptx ${CMAKE_CUDA_ARCHITECTURES})
list(FILTER with_ptx EXCLUDE REGEX "-real$|^native$")
if(NOT with_ptx)
  message(STATUS "CUDA stand-in: OFF (CMAKE_CUDA_ARCHITECTURES leaves no PTX to interpret)")
  return()
endif()

# A program links this in place of spatter_cuda_runtime. Objects, so that link order cannot matter.
add_library(cuda_standin OBJECT planted_faults.cpp)
target_link_libraries(cuda_standin PUBLIC spatter_runtime)
target_sources(cuda_standin INTERFACE $<TARGET_OBJECTS:spatter_runtime>)
target_compile_options(cuda_standin PRIVATE -O0)

add_library(cuda_standin_probe OBJECT probe.cu)
target_include_directories(cuda_standin_probe PRIVATE ${PROJECT_SOURCE_DIR})
set_target_properties(cuda_standin_probe PROPERTIES CUDA_ARCHITECTURES 80)

spatter_test(cuda_standin_test standin_test.cpp LIBRARIES cuda_standin_probe cuda_standin)

# The very libraries of spatter_bench, with the stand-in where NVIDIA's runtime would be.
add_executable(spatter_bench_standin $<TARGET_OBJECTS:spatter_bench_main>)
target_link_libraries(spatter_bench_standin PRIVATE spatter_benchmarks cuda_standin)
add_executable(spatter_standin $<TARGET_OBJECTS:spatter_command_objects>)
target_link_libraries(spatter_standin PRIVATE spatter_benchmarks cuda_standin)

add_test(NAME CudaBackend.Program
         COMMAND ${SPATTER_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_cuda_backend.py)
set_tests_properties(CudaBackend.Program PROPERTIES LABELS python TIMEOUT 600
                     ENVIRONMENT SPATTER_BENCH_STANDIN=$<TARGET_FILE:spatter_bench_standin>)

# The same again, linked as a user's program is, for the gate on the kernels' sectors.
if(TARGET spatter_cudart)
  add_executable(spatter_bench_shared $<TARGET_OBJECTS:spatter_bench_main>)
  target_link_libraries(spatter_bench_shared PRIVATE spatter_benchmarks CUDA::cudart)
  add_test(NAME CudaBackend.Gate COMMAND ${SPATTER_PYTHON} -B
           ${CMAKE_CURRENT_SOURCE_DIR}/gate_kernels.py ${PROJECT_BINARY_DIR})
  set_tests_properties(CudaBackend.Gate PROPERTIES LABELS python TIMEOUT 600)
endif()

# One process for all kernels, so that the PTX is parsed once. Here a skip would be a failure.
# The test past 4 GiB needs CUDA_STANDIN_CARD=h100, and minutes.
add_executable(conformance_standin ../kernels/conformance_test.cpp)
target_compile_options(conformance_standin PRIVATE -O0)
target_link_libraries(conformance_standin PRIVATE spatter_kernels cuda_standin GTest::gtest_main)
add_test(NAME CudaBackend.Conformance COMMAND conformance_standin --gtest_filter=*/CUDA_*:-*Past4GiB*)
set_tests_properties(CudaBackend.Conformance PROPERTIES TIMEOUT 900
                     FAIL_REGULAR_EXPRESSION "SKIPPED;Running 0 tests")
