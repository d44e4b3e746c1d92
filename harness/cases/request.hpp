#pragma once

#include <filesystem>

#include "harness/cases/case.hpp"
#include "patterns/generators.hpp"
#include "patterns/read/index_table.hpp"

namespace spatter {

/// Which cases the user asks for. An empty list was not given.
struct Request {
  std::optional<std::string> sweep;
  std::vector<const Kernel*> kernels;
  std::map<std::string_view, std::vector<Setting>> given;  ///< by the parameter's key

  std::vector<std::filesystem::path> decks, matrices;
  std::vector<std::string> patterns;
  Entry overrides;  ///< a deck's keys, given as flags
  Selection selection;

  std::optional<std::string_view> backend;  ///< the only one to use, whatever a deck says
  std::vector<const Allocator*> allocators;
  std::optional<Index> runs;
  bool assumes_pages = false;  ///< --explain gave `pages`, and not the user

  /// Takes `text` as the parameter's only value, or as one more. Throws InputError.
  void set(std::string_view key, std::string_view text) {
    given.erase(key);
    add(key, text);
  }
  void add(std::string_view key, std::string_view text) {
    const Setting setting = parse_setting(key, text);
    given[setting.parameter->key].push_back(setting);
  }
  /// Takes one of Spatter's words for a backend. Throws InputError.
  void set_backend(std::string_view word) {
    backend = backend_named(word);
    if (is_serial(word)) set("threads", "1");
  }

  Index seed() const {
    const Value& value = given.contains("seed") ? *given.at("seed").back().value
                                                : *fallback_of(parameter_named("seed"));
    return std::get<Index>(value.parsed);
  }
  /// The file that --pattern-gather or --pattern-scatter names, if it is no list or generator.
  std::optional<std::filesystem::path> file_of(std::string_view key) const {
    const std::optional<std::string> text = overrides.text(key);
    return text && names_a_file(*text) ? text : std::nullopt;
  }
  /// Whether some flag replaces the sweep by the product of the axes.
  bool has_axes() const {
    return std::ranges::any_of(
        given, [](const auto& entry) { return entry.second.front().parameter->replaces_sweep(); });
  }
  bool has_user_patterns() const {
    return !decks.empty() || !matrices.empty() || !patterns.empty() ||
           overrides.has("pattern-gather") || overrides.has("pattern-scatter");
  }
};

/// What reading a request has to tell the user.
struct Remarks {
  std::vector<std::string> notes;  ///< what each file held
  std::vector<std::string> warnings;
};

}  // namespace spatter
