#pragma once

#include <memory>
#include <span>
#include <string>
#include <variant>

#include "kernels/backends.hpp"

// The axes and options of a case. One row of the table in parameters.cpp gives a flag, its help,
// its limits and its place in the name; Case::number() and its kin give the value to the code.
namespace spatter {

inline constexpr std::string_view kTuned = "tuned";
inline constexpr std::string_view kPlain = "plain";
inline constexpr Index kMostWorksets = Index{1} << 16;
inline constexpr Index kLargestBlock = Index{1} << 30;

struct Case;

struct Value {
  std::string text;  ///< as it stands in a name, however it was typed
  std::variant<Index, double, abc::geometry, ByteRange> parsed = Index{0};
};

enum class Role {
  kAxis,     ///< ends the name, as an integer. Giving one replaces the sweep.
  kPattern,  ///< an option that describes one pattern. Giving one replaces the sweep.
  kShape,    ///< an option of the Benchmarks that list it, and a deck's key
  kRun,      ///< an option of every case
};

struct Parameter {
  std::string_view key;  ///< the flag, without its dashes
  Role role;
  std::string_view value_help;
  std::string_view help;
  Value (*parse)(std::string_view text);  ///< throws InputError
  /// An option stands in a name only when it differs from this. Empty: it has no value.
  std::string_view fallback = {};
  std::string_view name = {};  ///< in a case's name, where that is not the key
  std::string_view alias = {};
  bool takes_list = true;
  std::string_view implied = {};           ///< the value of the bare flag, if it may stand so
  bool (*applies)(const Case&) = nullptr;  ///< null: always
  bool Capabilities::*needs = nullptr;     ///< of the backend

  bool replaces_sweep() const { return role == Role::kAxis || role == Role::kPattern; }
  std::string flag() const { return "--" + std::string(key); }
};

/// A value for a parameter. Cases share them.
struct Setting {
  const Parameter* parameter;
  std::shared_ptr<const Value> value;
};

/// In the order of --help, and in which lists are multiplied out.
std::span<const Parameter> all_parameters();
const Parameter& parameter_named(std::string_view key);

/// Throws InputError.
Setting parse_setting(std::string_view key, std::string_view text);
/// The parameter's fallback; null if it has none.
const Value* fallback_of(const Parameter& parameter);

}  // namespace spatter
