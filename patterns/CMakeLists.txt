find_package(LibArchive REQUIRED)
find_package(ZLIB REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
spatter_library(spatter_patterns ${sources})
target_compile_options(spatter_patterns PRIVATE $<$<CONFIG:Release>:-O2>)
# A fused multiply-add would change the draws.
set_source_files_properties(zipf.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
target_link_libraries(spatter_patterns PUBLIC spatter_text
  PRIVATE Boost::headers LibArchive::LibArchive nlohmann_json::nlohmann_json ZLIB::ZLIB)
