find_package(ZLIB REQUIRED)

spatter_library(spatter_patterns
  deck.cpp deck_json.cpp deck_writer.cpp entry.cpp entry_pattern.cpp generators.cpp index_files.cpp
  index_list.cpp input_file.cpp matrix_market.cpp npy.cpp number.cpp pattern.cpp shuffle.cpp
  text.cpp traffic.cpp)
target_link_libraries(spatter_patterns PRIVATE nlohmann_json::nlohmann_json ZLIB::ZLIB)
