#include "harness/cases/expand.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "harness/cases/sweeps.hpp"
#include "harness/cases/user_patterns.hpp"
#include "text/input_error.hpp"
#include "text/text.hpp"

namespace spatter {
namespace {

constexpr std::size_t kMostCases = 1'000'000;

void require_known_impls(const Request& request, std::span<const BackendKind> backends) {
  if (!request.given.contains("impl")) return;
  std::set<std::string_view> known = {kTuned};
  for (const BackendKind& backend : backends)
    known.insert(backend.variants.begin(), backend.variants.end());
  for (const Setting& impl : request.given.at("impl"))
    at_place("--impl", [&] {
      return position_among(impl.value->text, {known.begin(), known.end()});
    });
}

void require_one_source(const Request& request) {
  const auto& [columns, fills, meaning, has_header, is_two_lists] = request.selection;
  const bool has_lists = !request.decks.empty() || request.file_of("pattern-gather") ||
                         request.file_of("pattern-scatter");
  if (meaning != Meaning::kUnsaid && !has_lists) throw InputError("--as needs --deck");
  if ((!columns.empty() || !fills.empty() || has_header) && !has_lists && request.matrices.empty())
    throw InputError("--column, --fill and --header need --deck or --matrix");
  if (!request.has_user_patterns()) {
    if (request.overrides.values().empty()) return;
    throw InputError(fmt::format("--{} needs --deck, --pattern or --matrix",
                                 request.overrides.values().begin()->first));
  }
  bool has_sweep_flag = request.sweep.has_value();
  for (const auto& [key, settings] : request.given) {
    const auto& [parameter, value] = settings.front();
    if (key == "seed" && value->text != parameter->fallback)
      throw InputError("--seed is for --rand and --rows; a pattern's is --random=SEED");
    has_sweep_flag = has_sweep_flag || (parameter->replaces_sweep() && !user_benchmark().has(key));
  }
  if (has_sweep_flag) {
    throw InputError(
        "--deck, --pattern and --matrix replace the sweep: of its flags only --vec and --block go "
        "with them");
  }
}

// Each case that `takes` the values becomes one for each.
template <class Values, class Takes, class Apply>
void vary(std::vector<Case>& cases, const Values& values, const Takes& takes, const Apply& apply) {
  if (cases.size() * values.size() > kMostCases)
    throw InputError(fmt::format("the flags ask for more than the limit of {} cases", kMostCases));
  std::vector<Case> varied;
  for (Case& original : cases) {
    if (takes(original)) {
      for (const auto& value : values) apply(varied.emplace_back(original), value);
    } else {
      varied.push_back(std::move(original));
    }
  }
  cases = std::move(varied);
}

// A backend that was not built takes any variant, so that selecting it gives the true cause.
bool can_run(Case& c, const BackendKind& backend) {
  // A kernel with one loop has the plain one, which its name does not mention.
  const bool has_variants = c.kernel->family().has_variants();
  if (!has_variants && c.text("impl") == kPlain) c.set("impl", kTuned);
  return c.text("impl") == kTuned ||
         (has_variants &&
          (!backend.open || std::ranges::count(backend.variants, c.text("impl")) > 0));
}

void apply_request(std::vector<Case>& cases, const Request& request, const BackendKind& backend,
                   int ranks) {
  for (Case& c : cases) {
    if (!request.backend && !c.backend.empty() && c.backend != backend.name)
      c.refusal = fmt::format("its key 'backend' asks for {}", c.backend);
    c.backend = backend.name;
    c.ranks = ranks;
    if (!backend.can.set_threads) c.deck_threads = 0;
    c.runs = request.runs.value_or(c.runs);
  }
  for (const Parameter& parameter : all_parameters()) {
    const bool is_in_points = parameter.replaces_sweep() && !request.has_user_patterns();
    if (!request.given.contains(parameter.key) || is_in_points ||
        (parameter.needs != nullptr && !(backend.can.*parameter.needs)))
      continue;
    vary(
        cases, request.given.at(parameter.key), [&](const Case& c) { return c.takes(parameter); },
        [](Case& c, const Setting& setting) { c.set(setting); });
  }
  std::erase_if(cases, [&](Case& c) { return !can_run(c, backend); });
  std::vector<const Allocator*> usual;
  for (const Allocator& allocator : all_allocators()) {
    if (allocator.is_for_every_case) usual.push_back(&allocator);
    for (Case& c : cases) {
      if (c.benchmark->allocator == allocator.name) c.allocator = &allocator;
    }
  }
  vary(
      cases, usual, [](const Case& c) { return c.benchmark->allocator.empty(); },
      [](Case& c, const Allocator* allocator) { c.allocator = allocator; });
  std::erase_if(cases, [&](const Case& c) {
    return !request.allocators.empty() && std::ranges::count(request.allocators, c.allocator) == 0;
  });
}

void require_shapes_used(const Request& request, const std::vector<Case>& cases) {
  for (const auto& [key, settings] : request.given) {
    const Parameter& parameter = *settings.front().parameter;
    if (parameter.role != Role::kShape || cases.empty() ||
        std::ranges::any_of(cases, [&](const Case& c) { return c.takes(parameter); }))
      continue;
    std::set<std::string_view> kernels;
    for (const Kernel* kernel : all_kernels()) {
      const Case user{&user_benchmark(), kernel};
      if (std::ranges::count(user.benchmark->kernels, kernel->name) > 0 && user.takes(parameter))
        kernels.insert(kernel->name);
    }
    throw InputError(fmt::format("{} means nothing for {}: it is for {}", parameter.flag(),
                                 cases.front().kernel->name, fmt::join(kernels, ", ")));
  }
}

void require_offsets_used(const Request& request, const std::vector<Case>& cases) {
  if (!request.overrides.has("offsets") || cases.empty() ||
      std::ranges::any_of(cases, [](const Case& c) { return c.kernel->effect == Effect::kSums; }))
    return;
  throw InputError(
      fmt::format("--offsets means nothing for {}: it is for GatherSum, SpMV and GatherChain",
                  cases.front().kernel->name));
}

// Lists may repeat a value, which is harmless; two patterns with one name are not.
void drop_repeats(std::vector<Case>& cases) {
  std::map<std::string, const UserPattern*> names;
  std::erase_if(cases, [&](const Case& c) {
    const auto [earlier, is_new] = names.try_emplace(c.name(), c.user.get());
    if (!is_new && earlier->second != c.user.get()) {
      throw InputError(fmt::format(
          "two patterns would both be named {}; rename a file, or put them in one deck", c.stem()));
    }
    return !is_new;
  });
}

}  // namespace

std::vector<std::vector<const Case*>> divided(const std::vector<Case>& cases,
                                              std::string (Case::*key)() const) {
  std::map<std::string, std::size_t> numbers;
  std::vector<std::vector<const Case*>> parts;
  for (const Case& c : cases) {
    const std::size_t number = numbers.try_emplace((c.*key)(), parts.size()).first->second;
    if (number == parts.size()) parts.emplace_back();
    parts[number].push_back(&c);
  }
  return parts;
}

std::vector<Case> expand(const Request& request, std::span<const BackendKind> backends, int ranks,
                         Remarks& remarks) {
  require_known_impls(request, backends);
  require_one_source(request);
  const std::vector<Case> users =
      request.has_user_patterns() ? user_cases(request, remarks) : std::vector<Case>();
  std::vector<Case> all;
  for (const BackendKind& backend : backends) {
    if (request.backend && backend.name != request.backend) continue;
    std::vector<Case> cases = users.empty() ? sweep_points(request, backend) : users;
    apply_request(cases, request, backend, ranks);
    std::ranges::move(cases, std::back_inserter(all));
  }
  require_shapes_used(request, all);
  require_offsets_used(request, all);
  drop_repeats(all);
  std::vector<Case> listed;
  listed.reserve(all.size());
  for (const auto& of_one_stem : divided(all, &Case::stem)) {
    for (const Case* c : of_one_stem) listed.push_back(*c);
  }
  return listed;
}

}  // namespace spatter
