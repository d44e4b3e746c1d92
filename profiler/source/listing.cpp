#include "profiler/source/listing.hpp"

#include <fmt/format.h>

#include "profiler/source/kernel_names.hpp"
#include "profiler/source/signature.hpp"
#include "text/columns.hpp"
#include "text/input_error.hpp"
#include "text/text.hpp"

namespace spatter::profiler {
namespace {

std::string parameter_table(const ptx::Program& program) {
  const auto kind = [](const ptx::Field& field) {
    return std::string(field.is_pointer ? "pointer" : ptx::name_of(field.type));
  };
  std::vector<Cells> rows;
  std::size_t position = 0;
  for (const ParameterInfo& parameter : signature_of(program)) {
    const std::uint64_t bytes = program.parameters[position].declaration->bytes;
    rows.push_back(
        {std::to_string(position),
         parameter.is_struct ? fmt::format("{} bytes", bytes) : kind(parameter.fields[0]),
         printable(abridged(parameter.cxx_type))});
    for (const ptx::Field& field : parameter.fields) {
      if (parameter.is_struct)
        rows.push_back({fmt::format("{}+{}", position, field.offset), kind(field)});
    }
    ++position;
  }
  for (const auto& [slot, variable] : program.variables) {
    if (!variable->initial.empty()) continue;
    rows.push_back({printable(demangled(variable->name)),
                    variable->is_aggregate ? fmt::format("{} bytes", variable->bytes)
                                           : std::string(ptx::name_of(variable->type)),
                    variable->space == ptx::Space::kConstant ? "__constant__" : "__device__"});
  }
  return aligned(rows, "<<<");
}

}  // namespace

std::string listing_of(const std::vector<ptx::Module>& modules, std::string_view part) {
  const std::vector<Kernel> kernels = kernels_of(modules);
  const ptx::Function* chosen =
      is_kernel_number(part) ? find_kernel(kernels, part).function : nullptr;
  std::string text;
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    const auto [module, function] = kernels[i];
    if (chosen != nullptr ? function != chosen : !name_holds(function->name, part)) continue;
    const std::string name = demangled(function->name);
    const bool is_whole = chosen != nullptr || abridged(name) == name;
    text += fmt::format("{}. {}\n", i + 1, printable(is_whole ? name : label_of(function->name)));
    try {
      text += parameter_table(ptx::compile(*module, *function));
    } catch (const InputError& error) {
      text += fmt::format("  cannot be run: {}\n", error.what());
    }
  }
  if (text.empty()) find_kernel(kernels, part);  // Says what there is.
  return text;
}

}  // namespace spatter::profiler
