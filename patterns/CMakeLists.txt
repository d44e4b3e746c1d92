find_package(Boost 1.74 CONFIG REQUIRED)
find_package(LibArchive REQUIRED)
find_package(ZLIB REQUIRED)
# Its CMake target has another name in each major version.
find_path(SPATTER_UTFCPP utf8.h PATH_SUFFIXES utf8cpp REQUIRED)

spatter_library(spatter_patterns
  cuthill_mckee.cpp cycle.cpp numbering.cpp reorder.cpp reuse.cpp
  deck.cpp deck_json.cpp deck_writer.cpp entry.cpp entry_pattern.cpp foreign_formats.cpp
  generators.cpp index_files.cpp index_list.cpp index_table.cpp input_file.cpp matrix.cpp
  matrix_market.cpp npy.cpp number.cpp pattern.cpp scipy_npz.cpp shuffle.cpp text.cpp
  text_cells.cpp text_head.cpp text_table.cpp traffic.cpp unpacker.cpp zipf.cpp)
target_compile_options(spatter_patterns PRIVATE $<$<CONFIG:Release>:-O2>)
# A fused multiply-add would change the draws.
set_source_files_properties(zipf.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
target_link_libraries(spatter_patterns
  PRIVATE Boost::headers LibArchive::LibArchive nlohmann_json::nlohmann_json ZLIB::ZLIB)
target_include_directories(spatter_patterns SYSTEM PRIVATE ${SPATTER_UTFCPP})
