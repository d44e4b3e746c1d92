# Every source in this folder is built into spatter_bench. The families come first, in their order.
list(TRANSFORM SPATTER_FAMILIES APPEND .cpp OUTPUT_VARIABLE sources)
file(GLOB others CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp *.cc)
list(APPEND sources ${others})
list(REMOVE_DUPLICATES sources)
spatter_whole_library(spatter_benchmarks ${sources})
target_link_libraries(spatter_benchmarks_objects PUBLIC spatter_harness benchmark::benchmark)
# Each file has private names of its own.
set_target_properties(spatter_benchmarks_objects PROPERTIES UNITY_BUILD OFF)

spatter_program(spatter_bench $<TARGET_OBJECTS:spatter_bench_main>)
spatter_program(spatter $<TARGET_OBJECTS:spatter_command_objects>)
foreach(program spatter_bench spatter)
  target_link_libraries(${program} PRIVATE spatter_benchmarks spatter_cuda_runtime)
endforeach()
