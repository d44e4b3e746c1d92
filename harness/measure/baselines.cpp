#include "harness/measure/baselines.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/measure/all_ranks.hpp"
#include "text/columns.hpp"
#include "text/number.hpp"

namespace spatter {
namespace {

constexpr Index kLeastElements = Index{1} << 25;
constexpr Index kSamplesAlone = 12;
constexpr double kNotableDrift = 1.2;

std::string buffers_key(const Case& c) {
  return fmt::format("{} {} {}", c.backend, c.threads(), c.text("pages"));
}

// Each side is four times the cache, which is STREAM's own rule. On a CPU a pass copies a quarter,
// to keep the rounds short; on a GPU that would be too short to hide the launch.
Case copy_for(const Case& c, const Device& device) {
  const Index slices = device.is_host ? 4 : 1;
  const Index elements =
      std::max(kLeastElements, round_up(4 * cache_or_assumed(device) / 8, 1 << 20));
  Case copy{all_benchmarks().front(), &find_kernel("Copy"), c.backend};
  copy.deck_threads = c.threads();
  copy.set("elements", std::to_string(elements / slices));
  copy.set("worksets", std::to_string(slices));
  copy.set("impl", c.text("impl") == kPlain ? kPlain : kTuned);
  copy.set("pages", c.text("pages"));
  return copy;
}

}  // namespace

std::string Baselines::kind_of(const Case& c) {
  std::vector<std::string> parts;
  if (c.text("impl") == kPlain) parts.emplace_back("plain loop");
  if (c.threads() > 0) parts.push_back(counted(c.threads(), "thread"));
  if (c.pages() == Pages::kBase) parts.emplace_back("base pages");
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::optional<Baselines::Copy> Baselines::prepare(const Case& c, OpenDevice& open) {
  Kind& kind = kinds_[{c.backend, kind_of(c)}];
  if (kind.ready || kind.has_no_room) return kind.ready;
  const Case copy = copy_for(c, open.device());
  try {
    Buffers& buffers = buffers_[buffers_key(c)];
    if (!buffers.experiment) {
      resources_.pool.release();  // or these buffers would hold on to a large case's pages
      buffers.experiment = std::make_unique<Experiment>(copy, std::vector{copy.allocator},
                                                        *open.backend, resources_.host);
    }
    Experiment& experiment = *buffers.experiment;
    if (!kind.tuning) kind.tuning = experiment.tune(copy);
    const TimedKernel kernel = experiment.timed_kernel(copy, *kind.tuning);
    experiment.check(copy, *kind.tuning, kernel.burst);
    kind.ready = {kernel,
                  sum_over_ranks(static_cast<double>(experiment.plan().traffic.bytes_moved))};
    buffers.users.push_back(&kind);
  } catch (const Skip& skip) {
    kind.has_no_room = true;
    console_.warn(fmt::format("{} has no STREAM baseline: it {}. Give one with --stream", open.name,
                              skip.what()));
  } catch (const Failure& failure) {
    throw Failure(std::string("the STREAM baseline: ") + failure.what());
  }
  return kind.ready;
}

std::optional<double> Baselines::measure(const Case& c, OpenDevice& open) {
  const auto copy = prepare(c, open);
  if (!copy) return {};
  return copy->bytes / std::ranges::min(take_turn(copy->kernel, kSamplesAlone).seconds);
}

bool Baselines::keep_only_for(std::span<const Case* const> cases) {
  return std::erase_if(buffers_, [&](const auto& entry) {
           const auto needs_it = [&](const Case* c) { return buffers_key(*c) == entry.first; };
           if (std::ranges::any_of(cases, needs_it)) return false;
           for (Kind* kind : entry.second.users) kind->ready.reset();
           return true;
         }) > 0;
}

void Baselines::record(const Case& c, double bytes_per_second) {
  kinds_[{c.backend, kind_of(c)}].rates.push_back(bytes_per_second);
}

void Baselines::warn_of_drift() const {
  for (const auto& [key, kind] : kinds_) {
    if (kind.rates.empty()) continue;
    const auto [least, most] = std::ranges::minmax(kind.rates);
    if (most < kNotableDrift * least) continue;
    const auto& [backend, settings] = key;
    console_.warn(fmt::format(
        "STREAM copy on {}{} moved between {:.1f} and {:.1f} GB/s: something else uses this "
        "machine's memory. Each row is held against the copy of its own moment",
        backend, settings.empty() ? "" : " (" + settings + ")", least / 1e9, most / 1e9));
  }
}

}  // namespace spatter
