#include "harness/measure/case_runner.hpp"

#include <fmt/format.h>

#include <chrono>
#include <cmath>

#include "harness/measure/all_ranks.hpp"
#include "harness/measure/poller.hpp"

namespace spatter {
namespace {

constexpr Index kMostRetries = 3;
// Filling a cache is a small part of a pass that takes this long.
constexpr double kPassThatWarmsItself = 0.05;

std::vector<const Case*> cases_left(const Comparison& comparison) {
  std::vector<const Case*> cases;
  for (const CaseResult& result : comparison.results) {
    if (result.is(Status::kPending)) cases.push_back(&*result.c);
  }
  return cases;
}

// The same for cases that differ only in their allocator.
std::string partners_key(const Case& c) { return fmt::format("{} {}", c.group(), c.text("impl")); }

std::vector<const Allocator*> allocators_of(const std::vector<const Case*>& cases,
                                            const std::string& group) {
  std::vector<const Allocator*> allocators;
  for (const Allocator& allocator : all_allocators()) {
    const auto needs_it = [&](const Case* c) {
      return c->group() == group && c->allocator == &allocator;
    };
    if (std::ranges::any_of(cases, needs_it)) allocators.push_back(&allocator);
  }
  return allocators;
}

// Why the card's clocks were held down on some rank during `work`; empty if they were not.
std::string throttling_during(const OpenDevice& open, const std::function<void()>& work) {
  std::string cause;
  std::optional<Poller> poller;
  if (open.card) {
    poller.emplace(std::chrono::milliseconds(10),
                   [&] { cause = open.card->throttling().value_or(cause); });
  }
  work();
  poller.reset();
  return std::ranges::max(world().gather(cause));
}

// On the rank that waited most. A device without threads of ours has a driver's, which sleep.
std::optional<double> cpu_wait_of(const Device& device, const std::function<void()>& work) {
  std::optional<double> own;
  if (device.threads > 0) {
    own = cpu_wait_during(work);
  } else {
    work();
  }
  const double most = greatest_over_ranks(own.value_or(-1));
  return most < 0 ? std::nullopt : std::optional(most);
}

// All but the times.
Measurement describe(const Case& c, const Experiment& experiment, const Device& device) {
  const Plan& plan = experiment.plan();
  const auto total = [](Index own) { return sum_over_ranks(static_cast<double>(own)); };
  Measurement m;
  m.threads = c.threads() > 0 ? c.threads() : device.threads;
  m.rank_bytes = world().gather(static_cast<double>(plan.traffic.bytes_moved));
  m.accesses = static_cast<Index>(total(plan.traffic.accesses));
  m.workers = static_cast<int>(total(m.threads > 0 ? m.threads : device.workers));
  m.index_bytes = total(plan.traffic.index_bytes);
  m.flops = total(plan.traffic.flops);
  m.line_bytes = total(plan.traffic.lines.total());
  m.fetched_bytes = total(plan.fetched.total());
  m.worksets = plan.job.worksets;
  return m;
}

void name_slowest_rank(CaseResult& result) {
  if (world().size() == 1) return;
  std::vector<double> sums(world().size());
  for (const Measurement& m : result.repetitions)
    std::ranges::transform(sums, m.rank_bytes_per_second(), sums.begin(), std::plus());
  const auto rank = static_cast<int>(std::ranges::min_element(sums) - sums.begin());
  result.slowest_rank.emplace(rank, world().hosts()[rank]);
}

}  // namespace

void catch_skip_or_failure(std::span<CaseResult> results, const std::function<void()>& step) {
  const auto give_up = [&](Status status, const std::exception& error) {
    for (CaseResult& result : results) {
      if (result.is(Status::kPending)) result.give_up(status, error.what());
    }
  };
  try {
    step();
  } catch (const NoRoom& error) {
    give_up(Status::kNoRoom, error);
  } catch (const Skip& error) {
    give_up(Status::kSkipped, error);
  } catch (const Failure& error) {
    give_up(Status::kFailed, error);
  }
}

// A case in the rounds of one repetition.
struct CaseRunner::Member {
  CaseResult* result;
  Experiment* experiment;
  TimedKernel kernel;
  Measurement measurement;

  const Case& c() const { return *result->c; }
};

CaseRunner::CaseRunner(OpenDevices& devices, Resources& resources, Console& console,
                       const Settings& settings)
    : devices_(devices),
      resources_(resources),
      console_(console),
      settings_(settings),
      baselines_(resources, console) {}

std::optional<double> CaseRunner::baseline(const Case& c) {
  OpenDevice& open = devices_.of(c.backend);
  if (open.given_stream || !settings_.wants_baselines) return open.given_stream;
  release();
  baselines_.keep_only_for(std::array{&c});
  console_.show_status(fmt::format("measuring STREAM copy on {}", open.name));
  return baselines_.measure(c, open);
}

void CaseRunner::release() {
  current_ = nullptr;
  experiments_.clear();
}

void CaseRunner::finish() const { baselines_.warn_of_drift(); }

void CaseRunner::allocate(const std::vector<const Case*>& cases, bool may_compress) {
  experiments_.clear();
  for (const Case* c : cases) {
    const std::string group = c->group();
    if (experiments_.contains(group)) continue;
    experiments_[group] = std::make_unique<Experiment>(*c, allocators_of(cases, group),
                                                       *devices_.of(c->backend).backend,
                                                       resources_.host, may_compress);
  }
}

std::map<const Case*, double> CaseRunner::measure_baselines_alone(
    const std::vector<const Case*>& cases) {
  std::map<std::string, std::optional<double>> of_kind;
  std::map<const Case*, double> rates;
  for (const Case* c : cases) {
    const auto [known, is_new] = of_kind.try_emplace(Baselines::kind_of(*c));
    if (is_new) known->second = baseline(*c);
    if (known->second) rates[c] = *known->second;
  }
  return rates;
}

bool CaseRunner::measures_baselines(const Comparison& comparison, const OpenDevice& open) const {
  return settings_.wants_baselines && comparison.wants_baselines && !open.given_stream;
}

void CaseRunner::set_up(Comparison& comparison) {
  if (current_ == &comparison) return;
  release();
  baselines_before_.clear();
  const std::vector<const Case*> cases = cases_left(comparison);
  baselines_.keep_only_for(std::span(cases).first(comparison.wants_baselines ? cases.size() : 0));
  bool has_copy = false;
  for (const Case* c : cases) {
    OpenDevice& open = devices_.of(c->backend);
    if (measures_baselines(comparison, open) && baselines_.prepare(*c, open)) has_copy = true;
  }
  try {
    allocate(cases, !has_copy);
  } catch (const Skip&) {
    if (!has_copy) throw;
    baselines_before_ = measure_baselines_alone(cases);
    baselines_.keep_only_for({});
    allocate(cases, true);
  }
  current_ = &comparison;
}

std::vector<CaseRunner::Member> CaseRunner::warm_up(Comparison& comparison) {
  std::map<std::string, std::optional<Tuning>> first_tunings;
  std::map<std::string, std::optional<double>> trial_waits;
  std::vector<Member> members;
  for (CaseResult& result : comparison.results) {
    if (!result.is(Status::kPending)) continue;
    const Case& c = *result.c;
    Experiment& experiment = *experiments_.at(c.group());
    experiment.describe(result);
    warn_of(result);
    catch_skip_or_failure({&result, 1}, [&] {
      if (comparison.on_turn) comparison.on_turn(c);
      const std::string key = partners_key(c);
      std::optional<Tuning>& partners = first_tunings[key];
      const Device& device = devices_.of(c.backend).device();
      Measurement m = describe(c, experiment, device);
      if (!result.tuning) {
        const auto wait =
            cpu_wait_of(device, [&] { result.tuning = experiment.tune(c, partners); });
        // A disturbed trial can pick a slow loop, which then runs steadily. Partners inherit it.
        if (c.needs_trial() && (!partners || experiment.plan().job.pattern.shape.fields > 1))
          trial_waits[key] = std::max(trial_waits[key], wait);
        m.cpu_wait = trial_waits[key];
      }
      partners = partners.value_or(*result.tuning);
      TimedKernel kernel = experiment.timed_kernel(c, *result.tuning, settings_.exact_passes == 0);
      if (result.repetitions.empty())
        comparison.bursts[key] = std::max(comparison.bursts[key], kernel.burst);
      for (double spent = 0; result.repetitions.empty() && spent < settings_.warmup_seconds;)
        spent += std::ranges::max(kernel.run(kernel.burst));
      members.push_back({&result, &experiment, std::move(kernel), std::move(m)});
    });
  }
  // What a sample costs beyond its passes must weigh the same on both sides of a speed-up.
  for (Member& member : members)
    member.kernel.burst = comparison.bursts.at(partners_key(member.c()));
  return members;
}

void CaseRunner::time(Comparison& comparison, std::vector<Member>& members) {
  std::vector<TimedKernel> kernels;
  std::vector<TimedKernel> copies;
  std::map<std::string, std::pair<std::size_t, double>> copy_of_kind;  // its place, and its bytes
  Schedule schedule(comparison.schedule.size());
  for (const Member& member : members) {
    kernels.push_back(member.kernel);
    if (comparison.most_seconds && member.kernel.seconds > kPassThatWarmsItself)
      kernels.back().warm_passes = 0;
    if (comparison.on_turn) {
      kernels.back().run = [&](Index passes) {
        comparison.on_turn(member.c());
        return member.kernel.run(passes);
      };
    }
    for (std::size_t round = 0; round < schedule.size(); ++round)
      schedule[round].push_back(comparison.schedule[round].at(&member.c()));
    OpenDevice& open = devices_.of(member.c().backend);
    const std::string kind = Baselines::kind_of(member.c());
    if (!measures_baselines(comparison, open) || !baselines_before_.empty() ||
        copy_of_kind.contains(kind))
      continue;
    if (const auto copy = baselines_.prepare(member.c(), open)) {
      copy_of_kind[kind] = {copies.size(), copy->bytes};
      copies.push_back(copy->kernel);
    }
  }
  Effort effort = settings_.effort;
  effort.most_seconds = comparison.most_seconds;
  if (members.front().c().runs > 0) effort.runs = members.front().c().runs;
  if (settings_.exact_passes > 0) effort = {.runs = settings_.exact_passes, .is_exact = true};
  const auto early_starts = [&] {
    Index count = 0;
    for (const auto& [group, experiment] : experiments_) count += experiment->early_starts();
    return count;
  };
  const Index before = early_starts();
  RoundsResult rounds;
  const auto wait = cpu_wait_of(devices_.of(members.front().c().backend).device(),
                                [&] { rounds = run_rounds(kernels, copies, effort, schedule); });
  const bool includes_launches = on_any_rank(early_starts() > before);
  if (includes_launches) {
    console_.warn(
        "the card ran passes before all were queued, so rows labelled 'includes launch delays' are "
        "too slow; a profiler or CUDA_LAUNCH_BLOCKING does that, and so does a busy host");
  }

  comparison.schedule.resize(schedule.size());
  for (std::size_t i = 0; i < members.size(); ++i) {
    const Case& c = members[i].c();
    for (std::size_t round = 0; round < schedule.size(); ++round)
      comparison.schedule[round][&c] = schedule[round][i];
    Measurement& m = members[i].measurement;
    m.timings = rounds.kernels[i];
    CaseResult& result = *members[i].result;
    result.rounds = std::ssize(schedule);
    if (m.timings.burst > 1) result.conditions.insert(Condition::kTimedInBursts);
    if (includes_launches) result.conditions.insert(Condition::kIncludesLaunchDelays);
    m.cpu_wait = std::max(m.cpu_wait, wait);
    m.repeated_rounds = rounds.repeated_rounds;
    m.stream_bytes_per_second = devices_.of(c.backend).given_stream;
    if (const auto copy = copy_of_kind.find(Baselines::kind_of(c)); copy != copy_of_kind.end())
      m.stream_bytes_per_second = copy->second.second / rounds.baseline_seconds[copy->second.first];
  }
  for (Member& member : members) {
    const auto partner = std::ranges::find(members, member.c().partner(),
                                           [](const Member& other) { return other.c().name(); });
    if (partner == members.end() || schedule.size() < 2) continue;
    member.measurement.speedup =
        paired_ratio(partner->measurement.timings.rounds, credited_rounds(member, members));
  }
}

// Where a prefetching loop also ran without its hints, it gets no credit for what that loop gains
// over the plain one.
std::vector<double> CaseRunner::credited_rounds(const Member& member,
                                                const std::vector<Member>& members) {
  const auto twin = [&](std::string_view impl, bool lacks_hints) {
    return std::ranges::find_if(members, [&](const Member& other) {
      return other.experiment == member.experiment && other.c().allocator == member.c().allocator &&
             other.c().text("impl") == impl && other.c().lacks_hints == lacks_hints;
    });
  };
  std::vector<double> rounds = member.measurement.timings.rounds;
  const auto plain = twin(kPlain, false);
  const auto unhinted = twin(member.c().text("impl"), true);
  if (plain == members.end() || unhinted == members.end()) return rounds;
  const std::vector<double>& before = plain->measurement.timings.rounds;
  const std::vector<double>& after = unhinted->measurement.timings.rounds;
  if (paired_ratio(before, after).value <= 1) return rounds;
  for (std::size_t i = 0; i < rounds.size(); ++i) rounds[i] *= before[i] / after[i];
  return rounds;
}

void CaseRunner::measure_power_and_check(Member& member) {
  const CaseResult& result = *member.result;
  Measurement& m = member.measurement;
  EnergySource& energy = *devices_.of(member.c().backend).energy;
  m.power = result.repetitions.empty() ? energy.power(member.kernel.run, m.mean_seconds())
                                       : result.repetitions.front().power;
  if (energy.was_given_up()) console_.warn(energy.why_none() + "; MB/J is left out from here on");
  member.experiment->check(member.c(), *result.tuning, m.timings.burst);
}

std::vector<CaseRunner::Member> CaseRunner::attempt(Comparison& comparison) {
  std::vector<Member> members;
  catch_skip_or_failure(comparison.results, [&] {
    if (cases_left(comparison).empty()) return;
    set_up(comparison);
    members = warm_up(comparison);
    if (members.empty()) return;
    const OpenDevice& open = devices_.of(members.front().c().backend);
    const std::string cause = throttling_during(open, [&] { time(comparison, members); });
    if (!cause.empty()) {
      console_.warn(fmt::format("{} was slowed by {}; see nvidia-smi -q -d PERFORMANCE",
                                open.device().name, cause));
    }
    for (Member& member : members) {
      if (!cause.empty()) member.result->conditions.insert(Condition::kThrottled);
      catch_skip_or_failure({member.result, 1}, [&] { measure_power_and_check(member); });
    }
    if (baselines_before_.empty()) return;
    const auto after = measure_baselines_alone(cases_left(comparison));
    for (Member& member : members) {
      if (!after.contains(&member.c())) continue;
      member.measurement.stream_bytes_per_second =
          std::max(baselines_before_[&member.c()], after.at(&member.c()));
    }
  });
  std::erase_if(members, [](const Member& member) { return !member.result->is(Status::kPending); });
  return members;
}

// The last attempt stands, whatever its speed.
void CaseRunner::measure(Comparison& comparison) {
  if (comparison.on_repetition) comparison.on_repetition();
  const bool is_exact = settings_.exact_passes > 0 || settings_.effort.is_exact;
  const Comparison before = comparison;
  std::vector<Member> members;
  Index retries = 0;
  for (;; ++retries) {
    const auto start = std::chrono::steady_clock::now();
    members = attempt(comparison);
    const double seconds = greatest_over_ranks(
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    retries == 0 ? budget_.count_first_attempt(seconds) : budget_.count_retry(seconds);
    const bool is_noisy = std::ranges::any_of(members, [](const Member& member) {
      return is_disturbed(member.measurement.rate(), member.measurement.cpu_wait);
    });
    if (!is_noisy || is_exact || retries == kMostRetries || !budget_.allows_retry(seconds)) break;
    if (comparison.most_seconds.value_or(INFINITY) < seconds * static_cast<double>(retries + 2))
      break;
    // A case that failed stays failed, and what earlier repetitions settled stays settled.
    for (const Member& member : members)
      *member.result = before.results[member.result - comparison.results.data()];
    comparison.bursts = before.bursts;
    comparison.schedule = before.schedule;
    members.clear();
    release();
  }
  for (Member& member : members) {
    member.measurement.repeated_setups = retries;
    if (const auto rate = member.measurement.stream_bytes_per_second)
      baselines_.record(member.c(), *rate);
    member.result->repetitions.push_back(std::move(member.measurement));
    name_slowest_rank(*member.result);
  }
}

void CaseRunner::warn_of(const CaseResult& result) {
  if (result.has(Condition::kSharedCard)) {
    console_.warn(
        "ranks share a card, so passes are timed by the host and include launch latency; start one "
        "rank for each card");
  }
  if (result.has(Condition::kCompressed)) {
    console_.warn(
        fmt::format("{} would not fit, so the 4 KiB pages that it does not reach were left out",
                    result.c->user->name));
  }
  if (result.huge_fraction.value_or(1) < kEnoughHugePages) {
    console_.warn(
        "huge pages were not fully granted, which slows sparse access; "
        "kernel/mm/transparent_hugepage/enabled in sysfs should say madvise or always");
  }
}

}  // namespace spatter
