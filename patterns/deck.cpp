#include "patterns/deck.hpp"

#include "patterns/deck_json.hpp"
#include "patterns/index_files.hpp"
#include "patterns/input_file.hpp"
#include "patterns/npy.hpp"
#include "patterns/text.hpp"

namespace spatter {

Entry entry_of_list(std::vector<Index> indices) {
  if (indices.empty()) throw InputError("it holds no indices");
  Entry entry;
  entry.set("pattern", IndexList(std::move(indices)));
  entry.set("count", "1");
  return entry;
}

std::vector<Entry> read_deck(const std::filesystem::path& path) {
  return read_file(path, [&](InputFile& file) -> std::vector<Entry> {
    const std::string extension = lower_case(unpacked_name(path).extension().string());
    if (extension == ".sbin") return {entry_of_list(read_raw_indices(file))};
    if (extension == ".npy" || is_npy(file.peek())) return {entry_of_list(read_npy_indices(file))};
    file.start_text();
    const std::string_view start = trimmed(file.peek(InputFile::kWindow));
    if (lower_case(start.substr(0, 20)).find("matrixmarket") != std::string::npos) {
      throw InputError("this is a Matrix Market file: give it with --matrix");
    }
    if (extension == ".json" || start.starts_with('[') || start.starts_with('{')) {
      return read_json_deck(file);
    }
    return {entry_of_list(read_text_indices(file))};
  });
}

}  // namespace spatter
