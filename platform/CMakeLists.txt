find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(hwloc REQUIRED IMPORTED_TARGET hwloc>=2.5)

spatter_library(spatter_platform
  affinity.cpp atomic_file.cpp conditions.cpp energy.cpp growing_file.cpp host.cpp memory_limit.cpp
  nvml.cpp process.cpp ranks.cpp signals.cpp system_files.cpp topology.cpp)
target_link_libraries(spatter_platform PUBLIC spatter_text
  PRIVATE PkgConfig::hwloc Threads::Threads ${CMAKE_DL_LIBS})
target_compile_options(spatter_platform PRIVATE $<$<CONFIG:Release>:-O1>)

if(SPATTER_HAS_MPI)
  target_link_libraries(spatter_platform PRIVATE MPI::MPI_CXX)
  target_compile_definitions(spatter_platform PRIVATE SPATTER_HAS_MPI)
endif()
