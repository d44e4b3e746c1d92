#include "kernels/family.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "text/input_error.hpp"
#include "text/text.hpp"

namespace spatter {
namespace {

std::vector<const Family*>& families() {
  static std::vector<const Family*> registered;
  return registered;
}

}  // namespace

Family::Family(std::string_view name, std::vector<const Kernel*> kernels, bool has_variants)
    : name_(name), kernels_(std::move(kernels)), has_variants_(has_variants) {
  families().push_back(this);
}

const Family& Kernel::family() const {
  for (const Family* family : families()) {
    if (std::ranges::count(family->kernels(), this) > 0) return *family;
  }
  throw std::logic_error(fmt::format("{} is in no family's table", name));
}

std::vector<const Kernel*> all_kernels() {
  std::vector<const Kernel*> all;
  for (const Family* family : families())
    all.insert(all.end(), family->kernels().begin(), family->kernels().end());
  return all;
}

const Kernel& with_effect(const Kernel& kernel, Effect effect) {
  const Sides sides = kernel.sides;
  for (const Kernel* other : kernel.family().kernels()) {
    if (other->effect == effect && other->sides.gathers == sides.gathers &&
        other->sides.scatters == sides.scatters && other->sides.nested == sides.nested)
      return *other;
  }
  return kernel;  // NOLINT(bugprone-return-const-ref-from-parameter): kernels are rows of tables
}

const Kernel& find_kernel(std::string_view name) {
  const std::string wanted = lower_case(trimmed(name));
  std::vector<std::string_view> names;
  for (const Kernel* kernel : all_kernels()) {
    if (wanted == lower_case(kernel->name) || (!wanted.empty() && wanted == kernel->deck_name))
      return *kernel;
    names.push_back(kernel->name);
  }
  throw InputError(
      fmt::format("{} is not a kernel: use {}", in_quotes(name), fmt::join(names, ", ")));
}

}  // namespace spatter
