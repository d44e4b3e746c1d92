spatter_test(profiler_test bank_conflicts_test.cpp execution_test.cpp instruction_test.cpp
             merges_test.cpp parser_test.cpp regions_test.cpp LIBRARIES spatter_profiler)
spatter_fuzzer(fuzz_ptx fuzz_ptx.cpp spatter_profiler)

# script_test(NAME SCRIPT SETTINGS...): a unittest file, with changes to its environment.
function(script_test name script)
  add_test(NAME ${name} COMMAND ${SPATTER_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${script})
  set_tests_properties(${name} PROPERTIES LABELS python TIMEOUT 600 COST 10
                       ENVIRONMENT_MODIFICATION "${ARGN}")
endfunction()

set(program SPATTER_PROFILE=set:$<TARGET_FILE:spatter_profile>)
script_test(Profiler.Program test_program.py ${program})

if(NOT SPATTER_HAS_CUDA)
  return()
endif()

function(compile_kernels name option)
  if(CMAKE_CUDA_HOST_COMPILER)
    list(APPEND option -ccbin ${CMAKE_CUDA_HOST_COMPILER})
  endif()
  set(stem ${CMAKE_CURRENT_BINARY_DIR}/${name})
  add_custom_command(OUTPUT ${name}.ptx DEPENDS kernels.cu DEPFILE ${stem}.d VERBATIM
    COMMAND ${CMAKE_CUDA_COMPILER} -ptx -std=c++17 -arch=sm_80 ${option} -I${PROJECT_SOURCE_DIR}
            -MD -MF ${stem}.d -o ${stem}.ptx ${CMAKE_CURRENT_SOURCE_DIR}/kernels.cu)
  target_sources(profiler_test PRIVATE ${name}.ptx)
endfunction()

compile_kernels(optimised -lineinfo)
compile_kernels(debug -G)
target_sources(profiler_test PRIVATE kernel_test.cpp)
target_compile_definitions(profiler_test PRIVATE SPATTER_PTX_FOLDER="${CMAKE_CURRENT_BINARY_DIR}")

script_test(Profiler.NvccProfiles test_nvcc_profiles.py ${program}
  SPATTER_BENCH=set:$<TARGET_FILE:spatter_bench>
  SPATTER_PTX_FOLDER=set:${CMAKE_CURRENT_BINARY_DIR}
  PATH=path_list_prepend:${CUDAToolkit_BIN_DIR})
script_test(Profiler.MachineCode test_machine_code.py ${program}
  PATH=path_list_prepend:${CUDAToolkit_BIN_DIR})

if(TARGET spatter_cudart)
  script_test(Profiler.Run test_run.py ${program} CMAKE_COMMAND=set:${CMAKE_COMMAND}
    PATH=path_list_prepend:${CUDAToolkit_BIN_DIR})
  script_test(Profiler.Verdicts test_verdicts.py ${program}
    PATH=path_list_prepend:${CUDAToolkit_BIN_DIR})
endif()
