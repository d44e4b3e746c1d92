#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace spatter::ptx {

/// A fundamental type of PTX, such as .u32 or .f16x2.
struct Type {
  enum class Kind : std::uint8_t {
    kBits,
    kUnsigned,
    kSigned,
    kFloat,
    kBFloat,
    kPredicate,
    kOpaque
  };

  Kind kind = Kind::kBits;
  std::uint8_t bytes = 0;
  bool packed = false;  ///< Two 16-bit reals.

  constexpr unsigned bits() const { return kind == Kind::kPredicate ? 1 : 8U * bytes; }
  constexpr bool is_real() const { return kind == Kind::kFloat || kind == Kind::kBFloat; }
  constexpr bool is_signed() const { return kind == Kind::kSigned; }
  constexpr bool is_half() const { return is_real() && (bytes == 2 || packed); }
  bool operator==(const Type&) const = default;
};

inline constexpr Type kB32{Type::Kind::kBits, 4};
inline constexpr Type kB64{Type::Kind::kBits, 8};
inline constexpr Type kF32{Type::Kind::kFloat, 4};
inline constexpr Type kF64{Type::Kind::kFloat, 8};
inline constexpr Type kPredicate{Type::Kind::kPredicate, 1};

/// Names have no leading dot: "u32".
std::optional<Type> type_named(std::string_view name);
std::string_view name_of(Type type);

/// Where a variable lies, or where an instruction looks for an address.
enum class Space : std::uint8_t {
  kRegister,
  kGeneric,
  kGlobal,
  kConstant,
  kShared,
  kLocal,
  kParameter
};

std::optional<Space> space_named(std::string_view name);

}  // namespace spatter::ptx
