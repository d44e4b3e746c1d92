spatter_test(profiler_test execution_test.cpp instruction_test.cpp parser_test.cpp regions_test.cpp
             LIBRARIES spatter_profiler)
spatter_fuzzer(fuzz_ptx fuzz_ptx.cpp spatter_profiler)

find_package(Python3 3.10 COMPONENTS Interpreter)
function(profiler_script_test name)
  if(NOT Python3_FOUND)
    return()
  endif()
  add_test(NAME profiler.${name} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
  set_tests_properties(profiler.${name} PROPERTIES TIMEOUT 600
    ENVIRONMENT "SPATTER_PROFILE=$<TARGET_FILE:spatter_profile>;SPATTER_PTX_FOLDER=${CMAKE_CURRENT_BINARY_DIR}"
    ENVIRONMENT_MODIFICATION "${ARGN}")
endfunction()

profiler_script_test(program)

if(NOT CMAKE_CUDA_COMPILER OR SPATTER_CUDA STREQUAL "OFF")
  return()
endif()

function(compile_kernels name option)
  if(CMAKE_CUDA_HOST_COMPILER)
    list(APPEND option -ccbin ${CMAKE_CUDA_HOST_COMPILER})
  endif()
  add_custom_command(OUTPUT ${name}.ptx DEPFILE ${CMAKE_CURRENT_BINARY_DIR}/${name}.d VERBATIM
    DEPENDS kernels.cu
    COMMAND ${CMAKE_CUDA_COMPILER} -ptx -std=c++17 -arch=sm_80 ${option} -I${PROJECT_SOURCE_DIR}
            -MD -MF ${name}.d -o ${CMAKE_CURRENT_BINARY_DIR}/${name}.ptx
            ${CMAKE_CURRENT_SOURCE_DIR}/kernels.cu)
  target_sources(profiler_test PRIVATE ${name}.ptx)
endfunction()

compile_kernels(optimised -lineinfo)
compile_kernels(debug -G)
target_sources(profiler_test PRIVATE kernel_test.cpp)
target_compile_definitions(profiler_test PRIVATE SPATTER_PTX_FOLDER="${CMAKE_CURRENT_BINARY_DIR}")

cmake_path(GET CMAKE_CUDA_COMPILER PARENT_PATH nvcc_folder)
profiler_script_test(nvcc_profiles "PATH=path_list_prepend:${nvcc_folder}")
