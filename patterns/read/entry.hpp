#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "patterns/pattern.hpp"

namespace spatter {

/// The place in a user's program that an entry came from.
struct SourceLine {
  std::string file;
  Index line;
  std::string function;
};

/// What a deck says of the program's loop that an entry replays.
struct Origin {
  std::optional<SourceLine> source = {};
  std::optional<double> weight = {};   ///< how often the program runs the entry
  std::optional<double> share = {};    ///< of the program's wall time
  std::optional<double> seconds = {};  ///< that the program takes for one pass
  bool is_computed = false;            ///< the program reads the indices from no list
  bool is_sample = false;              ///< the indices are only the start of the program's
  bool is_gpu = false;

  double passes() const { return weight.value_or(1); }
};

/// One entry of a deck: values by key, as they were written. Errors are InputErrors that name the
/// key.
class Entry {
 public:
  using Value = std::variant<std::string, IndexList>;

  /// The table's name for a key in any dialect and letter case.
  static std::string_view canonical(std::string_view key);

  void set(std::string_view key, Value value);
  /// The same, in place of any earlier value.
  void replace(std::string_view key, Value value);
  /// Takes every key of `other`, in place of its own.
  void override_with(const Entry& other);

  bool has(std::string_view key) const { return values_.contains(key); }
  const Value& at(std::string_view key) const { return values_.at(key); }
  const std::map<std::string_view, Value>& values() const { return values_; }

  std::optional<std::string> text(std::string_view key) const;
  std::optional<Index> integer(std::string_view key, Index least, Index most = INT64_MAX) const;
  std::optional<std::vector<Index>> integers(std::string_view key) const;
  bool is_on(std::string_view key) const;

  Origin origin() const;

  /// The first key that asks for something which is not implemented.
  std::optional<std::string_view> unimplemented_key() const;

 private:
  std::optional<double> real(std::string_view key, std::string_view least,
                             std::string_view most) const;
  std::optional<SourceLine> source() const;

  std::map<std::string_view, Value> values_;  // the keys point into the table of keys
};

/// "key 'count'": the place of an error.
std::string key_place(std::string_view key);

}  // namespace spatter
