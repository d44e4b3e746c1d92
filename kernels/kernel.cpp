#include "kernels/kernel.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "patterns/input_error.hpp"
#include "patterns/text.hpp"

namespace spatter {
namespace {

constexpr auto kKernels = std::to_array<Kernel>({
    {.name = "Copy"},
    {.name = "Gather", .sides = {.gathers = true}},
    {.name = "Scatter", .sides = {.scatters = true}},
    {.name = "GS",
     .deck_name = "sg",
     .sides = {.gathers = true, .scatters = true},
     .deck_bytes = 16},
    {.name = "ScatterAdd", .sides = {.scatters = true}, .operation = Operation::kAdd},
    {.name = "ScatterAtomic", .sides = {.scatters = true}, .operation = Operation::kExchange},
    {.name = "GatherMulti", .deck_name = "multigather", .sides = {.gathers = true, .nested = true}},
    {.name = "ScatterMulti",
     .deck_name = "multiscatter",
     .sides = {.scatters = true, .nested = true}},
    {.name = "VectorAdd", .fields = &kVectorAdd},
    {.name = "CFlux", .fields = &kConvectiveFlux},
    {.name = "VFlux", .fields = &kViscousFlux},
    {.name = "Muscl", .fields = &kMuscl},
    {.name = "CFaceV", .fields = &kFaceValues},
});

}  // namespace

std::span<const Kernel> all_kernels() { return kKernels; }

const Kernel& find_kernel(std::string_view name) {
  const std::string wanted = lower_case(trimmed(name));
  std::vector<std::string_view> names;
  for (const Kernel& kernel : kKernels) {
    if (wanted == lower_case(kernel.name) || (!wanted.empty() && wanted == kernel.deck_name))
      return kernel;
    names.push_back(kernel.name);
  }
  throw InputError(
      fmt::format("{} is not a kernel: use {}", in_quotes(name), fmt::join(names, ", ")));
}

}  // namespace spatter
