#include "benchmarks/cases/case.hpp"

#include <fmt/format.h>

#include "kernels/backends.hpp"
#include "patterns/entry_pattern.hpp"
#include "patterns/input_error.hpp"
#include "patterns/text.hpp"

namespace spatter {

std::string_view backend_named(std::string_view word) {
  if (lower_case(word) == "serial") return "OpenMP";
  for (const BackendKind& backend : all_backends()) {
    if (lower_case(word) == lower_case(backend.name)) return backend.name;
  }
  throw InputError(in_quotes(word) + " is not serial, openmp, opencl or cuda");
}

int checked_vec(Index vec) {
  if (vec != 0 && std::ranges::find(kVecs, vec) == kVecs.end()) {
    throw InputError(
        fmt::format("{} is not 0 (tuned) or a power of two up to {}", vec, kVecs.back()));
  }
  return static_cast<int>(vec);
}

std::string options_of(const Case& c) {
  std::map<std::string, std::string> options;
  if (c.user) options = c.user->options;
  if (c.banks) options["banks"] = fmt::format("{}x{}", c.banks->banks(), c.banks->cell_bytes());
  if (c.impl != kTuned) options["impl"] = c.impl;
  if (c.persist) {
    options["l2-persist"] = c.persist->end == ByteRange().end
                                ? "all"
                                : fmt::format("{}-{}", c.persist->begin, c.persist->end);
  }
  if (c.names_threads) options["omp_threads"] = std::to_string(c.threads);
  if (c.pages == Pages::kBase) options["pages"] = "base";
  if (c.ranks > 1) options["ranks"] = std::to_string(c.ranks);
  if (c.ranks > 1 && c.strong_scaling) options["scaling"] = "strong";
  if (c.rand > 0 && c.seed != kDefaultSeed) options["seed"] = std::to_string(c.seed);
  if (c.worksets > 0) options["worksets"] = std::to_string(c.worksets);
  std::string text;
  for (const auto& [key, value] : options) text += fmt::format("/{}:{}", key, value);
  return text;
}

std::string Case::family() const {
  const std::string pattern = user                        ? user->name
                              : kernel->fields == nullptr ? "uniform"
                              : kernel->fields->on_grid   ? "grid"
                                                          : "dense";
  return fmt::format("{}/{}/{}/{}{}", kernel->name, backend, allocator->name, pattern,
                     options_of(*this));
}

std::vector<std::pair<std::string, Index>> Case::axes() const {
  if (user) return {{"vec", vec}, {"block", block}};
  if (kernel->fields == nullptr)
    return {{"n", n}, {"stride", stride}, {"rand", rand}, {"vec", vec}, {"block", block}};
  if (kernel->fields->on_grid) return {{"n", n}};
  if (allocator == &kOffsetAllocator) return {{"n", n}, {"arrays", arrays}, {"d", distance}};
  return {{"n", n}, {"arrays", arrays}};
}

std::string Case::name() const {
  std::string text = family();
  for (const auto& [axis, value] : axes()) text += fmt::format("/{}:{}", axis, value);
  return text + "/manual_time";
}

Pattern pattern_of(const Case& c) {
  return c.user ? c.user->pattern : uniform_pattern(c.kernel->sides, c.n, c.stride, c.rand, c.seed);
}

}  // namespace spatter
