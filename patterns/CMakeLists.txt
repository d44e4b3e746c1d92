find_package(ZLIB REQUIRED)
# Its CMake target has another name in each major version.
find_path(SPATTER_UTFCPP utf8.h PATH_SUFFIXES utf8cpp REQUIRED)

spatter_library(spatter_patterns
  deck.cpp deck_json.cpp deck_writer.cpp entry.cpp entry_pattern.cpp generators.cpp index_files.cpp
  index_list.cpp input_file.cpp matrix_market.cpp npy.cpp number.cpp pattern.cpp shuffle.cpp
  text.cpp traffic.cpp)
target_link_libraries(spatter_patterns PRIVATE nlohmann_json::nlohmann_json ZLIB::ZLIB)
target_include_directories(spatter_patterns SYSTEM PRIVATE ${SPATTER_UTFCPP})
