# Its CMake target has another name in each major version.
find_path(SPATTER_UTFCPP utf8.h PATH_SUFFIXES utf8cpp REQUIRED)

spatter_library(spatter_text columns.cpp number.cpp text.cpp)
target_include_directories(spatter_text SYSTEM PRIVATE ${SPATTER_UTFCPP})

spatter_library(spatter_flags flags.cpp)
target_link_libraries(spatter_flags PUBLIC spatter_text PRIVATE CLI11::CLI11)
target_compile_options(spatter_flags PRIVATE -O0)

# A new commit compiles this one source again, and links the programs.
set(version_source ${CMAKE_CURRENT_BINARY_DIR}/version.cpp)
add_custom_target(spatter_version BYPRODUCTS ${version_source} VERBATIM
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DVERSION=${PROJECT_VERSION}
          -DOUTPUT=${version_source} -P ${PROJECT_SOURCE_DIR}/cmake/WriteVersion.cmake)
target_sources(spatter_text PRIVATE ${version_source})
add_dependencies(spatter_text spatter_version)
