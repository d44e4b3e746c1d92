#include "profiler/source/signature.hpp"

#include <string_view>
#include <utility>

#include "profiler/source/kernel_names.hpp"

namespace spatter::profiler {
namespace {

std::optional<ptx::Type> fundamental(std::string_view cxx_type) {
  constexpr std::pair<std::string_view, std::string_view> kTypes[] = {
      {"bool", "u8"},           {"short", "s16"},        {"unsigned short", "u16"},
      {"int", "s32"},           {"unsigned int", "u32"}, {"long", "s64"},
      {"unsigned long", "u64"}, {"long long", "s64"},    {"unsigned long long", "u64"},
      {"float", "f32"},         {"double", "f64"}};
  if (cxx_type.ends_with(" const")) cxx_type.remove_suffix(6);
  for (const auto& [name, type] : kTypes) {
    if (name == cxx_type) return ptx::type_named(type);
  }
  return std::nullopt;
}

}  // namespace

std::vector<ParameterInfo> signature_of(const ptx::Program& program) {
  const std::vector<std::string> types = parameter_types(*program.kernel);
  const auto fields = ptx::parameter_fields(program);
  std::vector<ParameterInfo> signature;
  for (std::size_t i = 0; i < types.size(); ++i) {
    ParameterInfo& info = signature.emplace_back();
    info.cxx_type = types[i];
    info.fields = fields[i];
    info.is_struct = program.parameters[i].declaration->is_aggregate;
    if (info.is_struct) continue;
    ptx::Field& field = info.fields[0];
    const std::string_view type = types[i];
    const bool is_pointer =
        type.ends_with('*') || type.ends_with('&') || type.find("(*)") != type.npos;
    if (is_pointer && field.type.bytes == 8) {
      info.is_certain = field.is_pointer = true;
      info.pointee = fundamental(type.substr(0, type.size() - 1));
    } else if (const auto number = fundamental(type); number && number->bytes == field.type.bytes) {
      info.is_certain = true;
      field = {0, *number, false};
    }
  }
  return signature;
}

}  // namespace spatter::profiler
