#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "harness/cases/benchmark.hpp"
#include "harness/cases/parameters.hpp"
#include "patterns/read/entry.hpp"
#include "patterns/read/index_table.hpp"

namespace spatter {

inline constexpr Index kMostRuns = 10'000'000;

/// One entry of a deck, a --pattern, or one direction of a matrix.
struct UserPattern {
  std::string name;        ///< in a case's name: "amg.1"
  std::string deck = {};   ///< the deck that it is part of, if any
  std::string title = {};  ///< the entry's own `name`
  Pattern pattern = {};
  Entry entry = {};                                 ///< its keys, after overrides
  std::map<std::string, std::string> options = {};  ///< the overrides that change its work
  Origin origin = {};
  Reading reading = {};  ///< of the file that its lists came from
};

/// What --explain did to a case, beyond its settings.
struct Change {
  std::string name;
  std::string partner;                ///< the name of the row as given
  std::optional<Pattern> lists = {};  ///< in place of the case's own; their shape is not used
  bool shares_buffers = false;        ///< with the row as given
  std::string note = {};              ///< for the label
};

/// One point of a sweep, and the only source of names.
struct Case {
  const Benchmark* benchmark = nullptr;
  const Kernel* kernel = nullptr;
  std::string_view backend = {};
  const Allocator* allocator = &default_allocator();
  std::shared_ptr<const UserPattern> user = {};
  std::vector<Setting> settings = {};
  int ranks = 1;
  Index runs = 0;                  ///< the least number of passes, if the user gave one
  int deck_threads = 0;            ///< an entry's own, which no name shows
  bool needs_gpu = false;          ///< it is dropped on a device that is the host
  bool needs_cpu = false;          ///< it is dropped on any other
  bool is_assumed_serial = false;  ///< --explain gave it one thread, for want of `adds`
  bool lacks_hints = false;  ///< it runs its partner's prefetching loop, without the prefetches
  std::optional<std::string> refusal = {};  ///< why it is skipped
  std::shared_ptr<const Change> change = {};

  /// Whether the parameter means anything for this benchmark and kernel.
  bool takes(const Parameter& parameter) const;
  void set(const Setting& setting);
  void set(std::string_view key, std::string_view text) { set(parse_setting(key, text)); }

  void unset(std::string_view key);
  bool is_set(std::string_view key) const;

  /// The value that was set, else the parameter's fallback, else null.
  const Value* find(std::string_view key) const;
  template <class Type>
  std::optional<Type> get(std::string_view key) const {
    const Value* value = find(key);
    return value != nullptr ? std::optional(std::get<Type>(value->parsed)) : std::nullopt;
  }
  /// 0 if it has no value.
  Index number(std::string_view key) const { return get<Index>(key).value_or(0); }
  std::string_view text(std::string_view key) const;

  /// 0: the backend's default.
  int threads() const;
  Pages pages() const { return text("pages") == "base" ? Pages::kBase : Pages::kHuge; }
  Adds adds() const { return static_cast<Adds>(number("adds")); }
  /// What the case accesses, before any split among ranks. It allocates nothing.
  Pattern pattern() const;

  const BackendKind& backend_kind() const;
  /// Whether the case leaves anything for a trial to pick.
  bool needs_trial() const;

  std::string pattern_name() const { return user ? user->name : std::string(benchmark->pattern); }
  /// Each option that changes the case's work, by its name.
  std::map<std::string, std::string> options() const;
  /// The same as "/key:value".
  std::string option_text() const;
  /// The name up to the axes, which is Google Benchmark's family.
  std::string stem() const;
  std::vector<std::pair<std::string, Index>> axes() const;
  std::string name_with_axes() const;
  /// As Google Benchmark prints it.
  std::string name() const { return name_with_axes() + "/manual_time"; }

  /// The same for cases that differ only in allocator and `impl`. They share buffers, and take
  /// turns in the same rounds.
  std::string group() const;
  /// The name of the row that `speedup` is against; empty if there is none.
  std::string partner() const;
};

}  // namespace spatter
