# Its CMake target has another name in each major version.
find_path(SPATTER_UTFCPP utf8.h PATH_SUFFIXES utf8cpp REQUIRED)

spatter_library(spatter_text columns.cpp number.cpp text.cpp)
target_include_directories(spatter_text SYSTEM PRIVATE ${SPATTER_UTFCPP})

spatter_library(spatter_flags flags.cpp)
target_link_libraries(spatter_flags PUBLIC spatter_text PRIVATE CLI11::CLI11)
target_compile_options(spatter_flags PRIVATE -O0)
target_compile_definitions(spatter_flags PRIVATE SPATTER_VERSION="${PROJECT_VERSION}")
