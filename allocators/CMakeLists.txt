# abc also builds and installs alone: cmake -S allocators -B build-abc
cmake_minimum_required(VERSION 3.22)
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  include(../cmake/Version.cmake)
  project(abc VERSION ${SPATTER_VERSION} LANGUAGES CXX)
endif()
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

add_library(abc INTERFACE)
add_library(abc::abc ALIAS abc)
target_compile_features(abc INTERFACE cxx_std_17)
target_include_directories(abc INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>
                                         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

set(abc_package ${CMAKE_INSTALL_DATADIR}/cmake/abc)
write_basic_package_version_file(abcConfigVersion.cmake COMPATIBILITY AnyNewerVersion
                                 ARCH_INDEPENDENT)
install(TARGETS abc EXPORT abc)
install(DIRECTORY abc TYPE INCLUDE COMPONENT abc)
install(EXPORT abc NAMESPACE abc:: FILE abcConfig.cmake DESTINATION ${abc_package} COMPONENT abc)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/abcConfigVersion.cmake DESTINATION ${abc_package}
        COMPONENT abc)

if(PROJECT_NAME STREQUAL "spatter_bench")
  spatter_library(spatter_allocators layout.cpp pages.cpp)
  target_link_libraries(spatter_allocators PUBLIC abc::abc)
endif()
