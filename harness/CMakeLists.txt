string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
string(STRIP "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}}" compiler_flags)
set(fit_to_measure false)
if(compiler_flags MATCHES "-O(2|3|fast)" AND NOT compiler_flags MATCHES "-fsanitize"
   AND NOT SPATTER_SANITIZE)
  set(fit_to_measure true)
endif()
configure_file(build_info.hpp.in build_info.hpp @ONLY)

file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
file(GLOB command_sources programs/spatter_*.cpp)
list(REMOVE_ITEM sources ${command_sources} ${CMAKE_CURRENT_SOURCE_DIR}/programs/bench_main.cpp)
spatter_library(spatter_harness ${sources})
target_include_directories(spatter_harness PUBLIC ${PROJECT_BINARY_DIR})
target_link_libraries(spatter_harness
  PUBLIC spatter_flags spatter_kernels nlohmann_json::nlohmann_json
  PRIVATE benchmark::benchmark Boost::headers)
# Boost would work in long double, in which it fails at start-up under Valgrind.
target_compile_definitions(spatter_harness PRIVATE BOOST_MATH_PROMOTE_DOUBLE_POLICY=false
  SPATTER_MIN_TIME_HAS_UNITS=$<VERSION_GREATER_EQUAL:${benchmark_VERSION},1.8>)

add_library(spatter_command_objects OBJECT ${command_sources})
spatter_unity(spatter_command_objects)
target_link_libraries(spatter_command_objects PUBLIC spatter_harness)

# Nothing here is timed, and it compiles in half the time.
foreach(library spatter_harness spatter_command_objects)
  target_compile_options(${library} PRIVATE $<$<CONFIG:Release>:-O1>)
endforeach()

add_library(spatter_bench_main OBJECT programs/bench_main.cpp)
target_link_libraries(spatter_bench_main PRIVATE spatter_harness)
