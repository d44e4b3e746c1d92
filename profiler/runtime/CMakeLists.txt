# Objects, so that link order cannot matter. Whoever links them defines policy().
add_library(spatter_runtime OBJECT api_copy.cpp api_device.cpp api_launch.cpp api_memory.cpp
            api_stream.cpp registry.cpp runtime.cpp)
target_include_directories(spatter_runtime SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(spatter_runtime PUBLIC spatter_profiler)
target_compile_options(spatter_runtime PRIVATE -O0)

pkg_check_modules(libdw QUIET IMPORTED_TARGET libdw)
if(NOT libdw_FOUND)
  message(STATUS "spatter_profile run: OFF (it needs libdw-dev)")
  return()
endif()

# The name that programs of this toolkit ask for.
set(soname libcudart.so.${CUDAToolkit_VERSION_MAJOR})

# Every function of the API that is not defined says its name, and each _ptsz or _ptds form of one
# (for per-thread default streams) is the function itself.
find_file(SPATTER_CUDA_API cuda_runtime_api.h HINTS ${CUDAToolkit_INCLUDE_DIRS} REQUIRED)
file(READ ${SPATTER_CUDA_API} api)
string(REGEX MATCHALL "CUDARTAPI cuda[A-Za-z0-9_]+" functions "${api}")
string(REGEX MATCHALL "__CUDART_API_PT(SZ|DS)\\(cuda[A-Za-z0-9_]+" aliases "${api}")
list(TRANSFORM aliases REPLACE ".*\\(" "CUDARTAPI " OUTPUT_VARIABLE aliased)
list(APPEND functions ${aliased})
list(REMOVE_DUPLICATES functions)
list(TRANSFORM functions REPLACE "CUDARTAPI (.*)" "MISSING(\\1)")
list(JOIN functions "\n" functions)
file(CONFIGURE OUTPUT missing.cpp @ONLY CONTENT [[
namespace spatter::runtime { void report_missing(const char* function); }
#define MISSING(f) extern "C" __attribute__((weak)) void f() { spatter::runtime::report_missing(#f); }
@functions@
]])
list(TRANSFORM aliases REPLACE ".*PTSZ\\((.*)" "\\1_ptsz = \\1")
list(TRANSFORM aliases REPLACE ".*PTDS\\((.*)" "\\1_ptds = \\1")
file(CONFIGURE OUTPUT exports.ld @ONLY CONTENT [[
@aliases@;
__cudaLaunchKernel_ptsz = __cudaLaunchKernel;
VERSION { @soname@ { global: cuda*; __cuda*; local: *; }; }
]])

# It passes for NVIDIA's runtime, so it lies where no search for libraries comes by.
set(folder ${CMAKE_INSTALL_LIBDIR}/spatter_bench)
add_library(spatter_cudart MODULE call_site.cpp profiling.cpp signals.cpp
            ${CMAKE_CURRENT_BINARY_DIR}/missing.cpp)
target_compile_options(spatter_cudart PRIVATE -O0)
target_link_libraries(spatter_cudart PRIVATE spatter_runtime PkgConfig::libdw ${CMAKE_DL_LIBS}
                      ${CMAKE_CURRENT_BINARY_DIR}/exports.ld)
target_link_options(spatter_cudart PRIVATE LINKER:-soname,${soname} LINKER:--no-undefined)
set_target_properties(spatter_cudart PROPERTIES INSTALL_RPATH $ORIGIN/..
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
install(TARGETS spatter_cudart DESTINATION ${folder})

foreach(part spatter_text spatter_platform spatter_patterns spatter_ptx spatter_profiler spatter_runtime)
  set_property(TARGET ${part} PROPERTY POSITION_INDEPENDENT_CODE ON)
  set_property(TARGET ${part} APPEND PROPERTY COMPILE_OPTIONS -fno-semantic-interposition)
endforeach()

file(RELATIVE_PATH from_program ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/spatter_bench)
set(runtime_definitions SPATTER_CUDART="${soname}" SPATTER_CUDART_FOLDER="${from_program}"
    PARENT_SCOPE)
add_dependencies(spatter_profile spatter_cudart)
