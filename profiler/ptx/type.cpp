#include "profiler/ptx/type.hpp"

#include <utility>

namespace spatter::ptx {
namespace {

using Kind = Type::Kind;

constexpr std::pair<std::string_view, Type> kTypes[] = {
    {"b8", {Kind::kBits, 1}},
    {"b16", {Kind::kBits, 2}},
    {"b32", {Kind::kBits, 4}},
    {"b64", {Kind::kBits, 8}},
    {"b128", {Kind::kBits, 16}},
    {"u8", {Kind::kUnsigned, 1}},
    {"u16", {Kind::kUnsigned, 2}},
    {"u32", {Kind::kUnsigned, 4}},
    {"u64", {Kind::kUnsigned, 8}},
    {"s8", {Kind::kSigned, 1}},
    {"s16", {Kind::kSigned, 2}},
    {"s32", {Kind::kSigned, 4}},
    {"s64", {Kind::kSigned, 8}},
    {"f16", {Kind::kFloat, 2}},
    {"f16x2", {Kind::kFloat, 4, true}},
    {"f32", {Kind::kFloat, 4}},
    {"f64", {Kind::kFloat, 8}},
    {"bf16", {Kind::kBFloat, 2}},
    {"bf16x2", {Kind::kBFloat, 4, true}},
    {"pred", kPredicate},
    {"texref", {Kind::kOpaque, 8}},
    {"samplerref", {Kind::kOpaque, 8}},
    {"surfref", {Kind::kOpaque, 8}},
};

constexpr std::pair<std::string_view, Space> kSpaces[] = {
    {"reg", Space::kRegister},
    {"global", Space::kGlobal},
    {"tex", Space::kGlobal},
    {"const", Space::kConstant},
    {"shared", Space::kShared},
    {"shared::cta", Space::kShared},
    {"shared::cluster", Space::kShared},  // Every cluster is of one block.
    {"local", Space::kLocal},
    {"param", Space::kParameter},
    {"param::entry", Space::kParameter},
    {"param::func", Space::kParameter},
};

}  // namespace

std::optional<Type> type_named(std::string_view name) {
  for (const auto& [known, type] : kTypes) {
    if (known == name) return type;
  }
  return std::nullopt;
}

std::string_view name_of(Type type) {
  for (const auto& [name, known] : kTypes) {
    if (known == type) return name;
  }
  return "?";
}

std::optional<Space> space_named(std::string_view name) {
  for (const auto& [known, space] : kSpaces) {
    if (known == name) return space;
  }
  return std::nullopt;
}

}  // namespace spatter::ptx
