cmake_minimum_required(VERSION 3.22)
include(cmake/Version.cmake)
project(spatter_bench VERSION ${SPATTER_VERSION} LANGUAGES CXX)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

option(SPATTER_TESTS "Build the tests" ON)
option(SPATTER_UNITY "Compile the sources of each folder as one unit" ON)
option(SPATTER_WERROR "Treat compiler warnings as errors" OFF)
option(SPATTER_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(SPATTER_FUZZ "Build the libFuzzer targets (needs clang and SPATTER_SANITIZE)" OFF)

set(CMAKE_INSTALL_DOCDIR share/doc/spatter-bench CACHE PATH "The manual and the examples")
include(GNUInstallDirs)
include(cmake/Targets.cmake)
include(cmake/Optional.cmake)

find_package(benchmark 1.7 REQUIRED)
find_package(Boost 1.74 CONFIG REQUIRED)
find_package(CLI11 2 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)

add_subdirectory(text)
add_subdirectory(platform)
add_subdirectory(patterns)
add_subdirectory(allocators)
add_subdirectory(kernels)
add_subdirectory(harness)
add_subdirectory(benchmarks)
add_subdirectory(profiler)
add_subdirectory(tracer)
if(NOT SKBUILD)  # pip installs the Python packages itself
  add_subdirectory(compare)
endif()

if(SPATTER_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

include(cmake/Packages.cmake)
