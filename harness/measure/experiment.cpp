#include "harness/measure/experiment.hpp"

#include <fmt/format.h>

#include <bit>
#include <chrono>
#include <cmath>

#include "harness/measure/all_ranks.hpp"
#include "harness/measure/tuner.hpp"
#include "text/number.hpp"

namespace spatter {
namespace {

// On a CPU, reading the clock takes tens of nanoseconds.
constexpr double kShortestPass = 5e-6;
constexpr double kCpuBurstSeconds = 20e-6;
// On a GPU the events around a launch add about 5 us, and launches back to back half of that.
constexpr double kGpuBurstSeconds = 1e-3;
constexpr double kLargestBurst = 4096;
// A pass that touches this many caches' worth hardly feels what another left in the cache.
constexpr Index kCachesInALongPass = 16;

// Ranks with different slices or devices may offer different choices; all race the first rank's.
std::vector<Index> broadcast_from_root(const std::vector<Index>& own) {
  const auto shared = [](double value) {
    return static_cast<Index>(world().gather(value).front());
  };
  std::vector<Index> values = own;
  values.resize(shared(static_cast<double>(own.size())));
  for (Index& value : values) value = shared(static_cast<double>(value));
  return values;
}

Choices broadcast_from_root(Choices choices, const std::vector<std::string_view>& known) {
  std::vector<Index> places;
  places.reserve(choices.variants.size());
  for (const std::string_view variant : choices.variants)
    places.push_back(std::ranges::find(known, variant) - known.begin());
  choices.variants.clear();
  for (const Index place : broadcast_from_root(places)) choices.variants.push_back(known.at(place));
  for (auto* values : {&choices.vecs, &choices.blocks, &choices.parts, &choices.prefetch_levels,
                       &choices.prefetch_distances})
    *values = broadcast_from_root(*values);
  return choices;
}

bool shares_a_card(const Device& device) {
  const auto cards = world().gather(device.hardware());
  const auto sharers = std::ranges::count_if(
      world().neighbours(), [&](int rank) { return cards[rank] == cards[world().rank()]; });
  return !device.is_host && sharers > 1;
}

Index greatest(Index value) {
  return static_cast<Index>(greatest_over_ranks(static_cast<double>(value)));
}

// Of the indices that all ranks really use, as 16 hexadecimal digits.
std::string digest_over_ranks(const Pattern& pattern) {
  const std::uint64_t here = digest_of(pattern);
  const auto all = world().gather(fmt::format("{:016x}", here));
  if (std::ranges::count(all, all.front()) == std::ssize(all)) return all.front();
  std::uint64_t digest = 0;
  for (const std::string& own : all) digest = std::rotl(digest, 7) + std::stoull(own, nullptr, 16);
  return fmt::format("{:016x}", digest);
}

}  // namespace

Experiment::Experiment(const Case& c, const std::vector<const Allocator*>& allocators,
                       Backend& backend, const Host& host, bool may_compress)
    : host_(host), is_host_(on_any_rank(backend.device().is_host)) {
  // No rank allocates until all have measured the node's free memory.
  on_all_ranks_unless_interrupted(
      [&] { plan_ = plan_for(c, allocators, backend, host, may_compress); });
  on_all_ranks_unless_interrupted(
      [&] { workload_ = std::make_unique<Workload>(backend, plan_.job); });

  const auto huge = c.pages() == Pages::kHuge ? workload_->memory().huge_fraction() : std::nullopt;
  const Index lines = plan_.traffic.lines.total();
  const double least_huge = -greatest_over_ranks(-huge.value_or(1));
  if (huge) huge_fraction_ = least_huge;
  if (c.user || c.change) digest_ = digest_over_ranks(plan_.accesses);
  const auto note = [&](Condition condition, bool holds_here) {
    return on_any_rank(holds_here) && conditions_.insert(condition).second;
  };
  using enum Condition;
  if (note(kFitsInCache, lines <= plan_.cache_bytes / plan_.job.worksets) ||
      note(kPartlyInCache, plan_.traffic.reuses_cache))
    note(kCacheSizeAssumed, backend.device().cache_bytes == 0);
  const int threads = c.threads() > 0 ? c.threads() : backend.device().threads;
  note(c.kernel->effect == Effect::kAdds && on_any_rank(threads != 1) ? kAtomicAdds
                                                                      : kSeveralWriters,
       plan_.job.several_writers && plan_.job.adds == Adds::kAtomic);
  note(kCompressed, plan_.compressed);
  note(kSharedCard, shares_a_card(backend.device()));

  // Enough to fill the cache with this job's own lines, twice if they are to stay there.
  const Index cache = cache_or_assumed(backend.device());
  worksets_ = greatest(plan_.job.worksets);
  warm_passes_ =
      greatest(conditions_.contains(kFitsInCache)    ? 2 * worksets_
               : lines / kCachesInALongPass >= cache ? 0
                                                     : std::min(ceil_div(cache, lines), worksets_));
}

void Experiment::describe(CaseResult& result) const {
  result.conditions.insert(conditions_.begin(), conditions_.end());
  if (huge_fraction_)
    result.huge_fraction = std::min(*huge_fraction_, result.huge_fraction.value_or(1));
  result.digest = digest_;
}

std::size_t Experiment::placement_of(const Case& c) const {
  const auto& placements = plan_.job.placements;
  return std::ranges::find(placements, c.allocator, &Placement::allocator) - placements.begin();
}

void Experiment::require(std::size_t placement, const Tuning& tuning) {
  on_all_ranks_unless_interrupted([&] { workload_->passes(placement).require(tuning); });
}

Tuning Experiment::tune(const Case& c, const std::optional<Tuning>& partners) {
  if (c.lacks_hints) {
    if (!partners) throw Skip("there is no loop to take the prefetches out of");
    Tuning unhinted = *partners;
    unhinted.prefetch_level = Tuning::kNoHints;
    return unhinted;
  }
  // The arrays of one field are fewer than a cache's ways, so no placement favours another loop.
  if (partners && plan_.job.pattern.shape.fields == 1) return *partners;
  const std::size_t placement = placement_of(c);
  const auto& known = c.backend_kind().variants;
  Choices choices = broadcast_from_root(workload_->passes(placement).choices(), known);
  const std::string_view impl = c.text("impl");
  // The backend's own text, since the tuning may outlive the case.
  if (impl != kTuned) choices.variants = {known.at(std::ranges::find(known, impl) - known.begin())};
  if (c.number("vec") > 0 || impl == kPlain) choices.vecs = {c.number("vec")};
  if (c.number("block") > 0 || impl == kPlain) choices.blocks = {c.number("block")};
  if (!c.needs_trial()) {
    for (auto* values : {&choices.parts, &choices.prefetch_levels, &choices.prefetch_distances})
      values->resize(1);
  }
  Index burst = 0;
  std::string latest_state;
  const auto sample = [&](const Tuning& tuning) {
    TimedKernel candidate = timed_kernel_at(placement, tuning, burst);
    if (burst == 0) candidate.burst = burst = choose_burst(candidate);
    if (std::exchange(latest_state, candidate.cache_state) == candidate.cache_state)
      candidate.warm_passes = 0;
    return take_turn(candidate, 1).seconds.front() * static_cast<double>(burst);
  };
  const Trial trial{[&](const Tuning& tuning) { require(placement, tuning); }, sample};
  return partners ? retune(*partners, choices, trial) : spatter::tune(choices, trial);
}

// Streaming stores leave no write-backs, and others do. Where the data stays in the cache, or much
// of it, each placement has lines of its own there too.
TimedKernel Experiment::timed_kernel_at(std::size_t placement, const Tuning& tuning, Index burst) {
  const bool stays =
      conditions_.contains(Condition::kFitsInCache) || (worksets_ == 1 && warm_passes_ > 0);
  return {.run = [=, this](Index passes) { return run(placement, tuning, passes); },
          .burst = burst,
          .cache_state =
              fmt::format("{} {} {}", fmt::ptr(this), tuning.streams(), stays ? placement : 0),
          .warm_passes = warm_passes_};
}

Index Experiment::choose_burst(TimedKernel& kernel) {
  const auto one_pass = [&] { return std::ranges::max(kernel.run(1)); };
  // Each workset's first pass may fault pages in, or load a kernel.
  if (!std::exchange(has_run_, true)) kernel.run(worksets_);
  kernel.seconds = one_pass();
  for (int tries = 0; tries < 4 && kernel.seconds < 100 * kShortestPass; ++tries)
    kernel.seconds = std::min(kernel.seconds, one_pass());
  const auto burst = [&] {
    const double passes = (is_host_ ? kCpuBurstSeconds : kGpuBurstSeconds) / kernel.seconds;
    return static_cast<Index>(std::clamp(std::round(passes), 1.0, kLargestBurst));
  };
  // Threads never start quite together. That can be most of a single pass's time, and would make
  // the burst too short to hide it.
  for (int tries = 0; is_host_ && tries < 4 && kernel.seconds < kCpuBurstSeconds; ++tries) {
    const Index passes = std::max<Index>(burst(), 4);
    const double seconds = std::ranges::max(kernel.run(passes));
    kernel.seconds = std::min(kernel.seconds, seconds / static_cast<double>(passes));
  }
  return is_host_ && kernel.seconds >= kShortestPass ? 1 : burst();
}

TimedKernel Experiment::timed_kernel(const Case& c, const Tuning& tuning, bool bursts) {
  require(placement_of(c), tuning);
  TimedKernel made = timed_kernel_at(placement_of(c), tuning, 1);
  const Index burst = choose_burst(made);
  if (bursts) made.burst = burst;
  return made;
}

std::vector<double> Experiment::run(std::size_t placement, const Tuning& tuning, Index passes) {
  // A negative time tells the other ranks that this one failed, or was interrupted.
  double seconds = -1;
  std::exception_ptr error;
  world().wait_for_all();
  const auto start = std::chrono::steady_clock::now();
  try {
    if (!interrupt_is_pending())
      seconds = workload_->passes(placement).run(tuning, passes_ % plan_.job.worksets, passes);
  } catch (...) {
    error = std::current_exception();
  }
  // A shared card runs the ranks' kernels in turn, and its own clock does not see the wait.
  if (conditions_.contains(Condition::kSharedCard) && seconds > 0) {
    seconds = std::max(
        seconds, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  passes_ += passes;
  std::vector<double> all = world().gather(seconds);
  if (std::ranges::all_of(all, [](double time) { return time > 0; })) return all;
  on_all_ranks_unless_interrupted([&] {
    if (error) std::rethrow_exception(error);
  });
  throw Failure("the device's clock gave a pass no time at all");
}

void Experiment::check(const Case& c, const Tuning& tuning, Index burst) {
  const std::size_t placement = placement_of(c);
  const Index passes = std::max(plan_.job.worksets, std::min(burst, CheckedPasses::kMost));
  on_all_ranks_unless_interrupted([&] { workload_->poison(placement); });
  passes_ = 0;
  run(placement, tuning, passes);
  on_all_ranks([&] {
    try {
      workload_->check(placement, tuning, passes, host_.topology.cpus());
    } catch (const WrongResult& wrong) {
      throw WrongResult(std::string("wrong result: ") + wrong.what());
    }
  });
}

}  // namespace spatter
