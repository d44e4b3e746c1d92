find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(hwy 1.0.3 CONFIG REQUIRED)

spatter_family_sources(loops)
spatter_whole_library(spatter_openmp host_memory.cpp openmp_backend.cpp team.cpp ${loops})
target_link_libraries(spatter_openmp_objects
  PUBLIC spatter_kernel_core PRIVATE OpenMP::OpenMP_CXX hwy::hwy)

# Left out: targets that add no gather, scatter or wider store to one that is kept.
set(unused_targets HWY_SSSE3 HWY_SSE4 HWY_AVX3_DL HWY_SVE2 HWY_SVE2_128 HWY_SVE_256)
if(hwy_VERSION VERSION_GREATER_EQUAL 1.2)
  list(APPEND unused_targets HWY_AVX3_ZEN4 HWY_AVX3_SPR HWY_NEON_BF16)
endif()
list(JOIN unused_targets "|" unused_targets)
if(NOT CMAKE_CXX_FLAGS MATCHES "-m(arch|cpu)=")
  target_compile_definitions(spatter_openmp_objects PRIVATE "HWY_DISABLED_TARGETS=(${unused_targets})")
endif()

# Loops that run from cache change speed by a third with their address, which a nightly run would
# take for a regression.
target_compile_options(spatter_openmp_objects PRIVATE -falign-functions=64 -falign-loops=64)

# A copy loop must stay a loop: memcpy picks its own stores. `omp simd` is a request, which clang
# turns down for some of the paper's loops.
set_source_files_properties(moves/plain_loops.cpp moves/plain_row_loops.cpp moves/private_copies.cpp
                            rows/plain_loops.cpp
                            PROPERTIES COMPILE_OPTIONS
                            "-fno-builtin;$<$<CXX_COMPILER_ID:Clang>:-Wno-pass-failed>")
# These are unrolled and vectorised by hand; -O3 would only add copies of them.
set_source_files_properties(moves/scalar_loops.cpp moves/simd_loops.cpp moves/row_loops.cpp
                            moves/count_loops.cpp rows/scalar_loops.cpp rows/sum_loops.cpp
                            PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O2>)
