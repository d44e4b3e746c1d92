#pragma once

#include <filesystem>
#include <sstream>
#include <string_view>

#include "patterns/pattern.hpp"
#include "patterns/zip_writer.hpp"

namespace spatter {

enum class DeckFormat {
  kJson,
  kNpz,  ///< its lists are arrays, beside the JSON
};

/// By the name's ending.
DeckFormat deck_format_of(const std::filesystem::path& path);

/// Writes a deck, an entry at a time.
class DeckWriter {
 public:
  explicit DeckWriter(std::ostream& out, DeckFormat format = DeckFormat::kJson);

  void start_entry(std::string_view name, std::string_view kernel, Index count);
  /// Starts an entry that Spatter 2.1 reads. `pattern` must have an indexed side. What 2.1 cannot
  /// replay (a list of deltas, a negative delta, random bases) is written out as one long list;
  /// past kMostIndices that is an InputError.
  void start_entry(std::string_view name, const Pattern& pattern, bool atomic_writes);

  // Each adds a key to the latest entry.
  void add(std::string_view key, std::string_view text);
  void add(std::string_view key, Index number);
  /// The list `repeats` times over, each time from its base.
  void add(std::string_view key, std::span<const Index> list, const Bases& bases = {},
           Index repeats = 1);
  /// The key `source`. A `line` of 0 is not known, and leaves only the function.
  void add_source(std::string_view file, Index line, std::string_view function);
  void add_real(std::string_view key, double number);
  void add_true(std::string_view key);
  void finish();

 private:
  std::optional<ZipWriter> zip_;
  Index arrays_ = 0;
  std::ostringstream json_in_zip_;
  std::ostream& out_;
  bool empty_ = true;
};

}  // namespace spatter
