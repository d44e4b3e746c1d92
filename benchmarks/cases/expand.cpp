#include "benchmarks/cases/expand.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "benchmarks/cases/sweeps.hpp"
#include "benchmarks/cases/user_patterns.hpp"
#include "patterns/entry_pattern.hpp"
#include "patterns/input_error.hpp"
#include "patterns/text.hpp"

namespace spatter {
namespace {

constexpr std::size_t kMostCases = 1'000'000;

// A backend that was not built takes any variant, so that selecting it gives the true cause.
bool offers(const BackendKind& backend, std::string_view impl) {
  return impl == kTuned || !backend.open ||
         std::ranges::find(backend.variants, impl) != backend.variants.end();
}

void validate(const Request& request, std::span<const BackendKind> backends) {
  std::set<std::string_view> known = {kTuned};
  for (const BackendKind& backend : backends)
    known.insert(backend.variants.begin(), backend.variants.end());
  for (const std::string& impl : request.impls) {
    if (!known.contains(impl))
      throw InputError(
          fmt::format("--impl: {} is none of {}", in_quotes(impl), fmt::join(known, ", ")));
  }
  if (!request.has_user_patterns()) {
    if (request.overrides.values().empty()) return;
    throw InputError(fmt::format("--{} needs --deck, --pattern or --matrix",
                                 request.overrides.values().begin()->first));
  }
  if (request.seed != kDefaultSeed)
    throw InputError("--seed is for --rand; a pattern's is --random=SEED");
  const std::array axes = {&request.elements, &request.strides, &request.rands,
                           &request.arrays,   &request.offsets, &request.grids};
  if (request.sweep || !std::ranges::all_of(axes, &std::vector<Index>::empty)) {
    throw InputError(
        "--deck, --pattern and --matrix replace the sweep: of its flags only --vec and --block go "
        "with them");
  }
}

// Each case becomes one for each value, if there are any.
template <class Values, class Apply>
void vary(std::vector<Case>& cases, const Values& values, const Apply& apply) {
  if (values.empty()) return;
  if (cases.size() * values.size() > kMostCases) {
    throw InputError(fmt::format("the flags ask for more than the limit of {} cases", kMostCases));
  }
  std::vector<Case> varied;
  for (const Case& original : cases) {
    for (const auto& value : values) apply(varied.emplace_back(original), value);
  }
  cases = std::move(varied);
}

void apply_settings(Case& c, const Request& request, const BackendKind& backend, int ranks) {
  if (!request.backend && !c.backend.empty() && c.backend != backend.name)
    c.refusal = fmt::format("its key 'backend' asks for {}", c.backend);
  c.backend = backend.name;
  if (!backend.has_threads) c.threads = 0;
  if (backend.has_l2_window) c.persist = request.persist;
  c.worksets = request.worksets;
  c.seed = request.seed;
  c.banks = request.banks;
  c.ranks = ranks;
  c.strong_scaling = request.strong_scaling.value_or(c.strong_scaling);
  c.runs = request.runs.value_or(c.runs);
}

void apply_lists(std::vector<Case>& cases, const Request& request, const BackendKind& backend) {
  if (request.has_user_patterns()) {
    vary(cases, request.vecs, [](Case& c, Index vec) { c.vec = static_cast<int>(vec); });
    vary(cases, request.blocks, [](Case& c, Index block) { c.block = block; });
  }
  vary(cases, request.impls, [](Case& c, const std::string& impl) {
    // An array kernel's only loop is the plain one, which its name does not mention.
    c.impl = c.kernel->fields != nullptr && impl == kPlain ? kTuned : impl;
  });
  std::erase_if(cases, [&](const Case& c) {
    return c.kernel->fields != nullptr ? c.impl != kTuned : !offers(backend, c.impl);
  });
  vary(cases, request.pages, [](Case& c, Pages pages) { c.pages = pages; });
  if (backend.has_threads) {
    vary(cases, request.threads, [](Case& c, Index threads) {
      c.threads = static_cast<int>(threads);
      c.names_threads = true;
    });
  }
  vary(cases, kAllocators, [](Case& c, const Allocator* allocator) {
    if (c.allocator != &kOffsetAllocator) c.allocator = allocator;
  });
  if (!request.allocators.empty()) {
    std::erase_if(cases, [&](const Case& c) {
      return std::ranges::count(request.allocators, c.allocator) == 0;
    });
  }
}

// Lists may repeat a value, which is harmless; two patterns with one name are not.
std::vector<Case> by_family(std::vector<Case> cases) {
  std::map<std::string, const UserPattern*> names;
  std::map<std::string, std::size_t> numbers;
  std::vector<std::vector<Case>> families;
  for (Case& c : cases) {
    const auto [earlier, is_new] = names.try_emplace(c.name(), c.user.get());
    if (!is_new && earlier->second != c.user.get()) {
      throw InputError(
          fmt::format("two patterns would both be named {}; rename a file, or put them in one deck",
                      c.family()));
    }
    if (!is_new) continue;
    const std::size_t number = numbers.try_emplace(c.family(), families.size()).first->second;
    if (number == families.size()) families.emplace_back();
    families[number].push_back(std::move(c));
  }
  cases.clear();
  for (auto& family : families) std::ranges::move(family, std::back_inserter(cases));
  return cases;
}

}  // namespace

std::vector<Case> expand(const Request& request, std::span<const BackendKind> backends, int ranks,
                         std::vector<std::string>& warnings) {
  validate(request, backends);
  const std::vector<Case> users =
      request.has_user_patterns() ? user_cases(request, warnings) : std::vector<Case>();
  std::vector<Case> all;
  for (const BackendKind& backend : backends) {
    if (request.backend && backend.name != request.backend) continue;
    std::vector<Case> cases = users.empty() ? sweep_points(request, backend.has_threads) : users;
    for (Case& c : cases) apply_settings(c, request, backend, ranks);
    apply_lists(cases, request, backend);
    std::ranges::move(cases, std::back_inserter(all));
  }
  return by_family(std::move(all));
}

}  // namespace spatter
