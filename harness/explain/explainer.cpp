#include "harness/explain/explainer.hpp"

#include <fmt/format.h>

#include <chrono>
#include <cmath>

#include "harness/explain/changes.hpp"
#include "harness/explain/limit.hpp"
#include "harness/explain/probes.hpp"
#include "harness/explain/program_gain.hpp"
#include "harness/explain/text.hpp"
#include "harness/measure/all_ranks.hpp"

namespace spatter::explain {
namespace {

using Clock = std::chrono::steady_clock;

// The most that the analysis and the reordered lists take, beside the buffers.
constexpr Index kBytesForAnIndex = 96;

constexpr double kSecondsAlone = 5;
// Of a row's time: the rest goes to analysis, set-up and the winners together.
constexpr double kPartForTheChanges = 0.4;
constexpr double kPartForTheWinners = 0.1;

// A line for each stage, which a log keeps, and on a terminal what is in hand.
class Progress {
 public:
  Progress(Console& console, std::string place) : console_(console), place_(std::move(place)) {}

  void stage(const std::string& text) {
    console_.note(fmt::format("[{}, {} s] {}", place_, seconds(), text));
  }
  void step(std::string_view text) {
    if (Clock::now() - shown_ < std::chrono::milliseconds(200)) return;
    shown_ = Clock::now();
    console_.show_status(fmt::format("[{}, {} s] {}", place_, seconds(), text));
  }

 private:
  long seconds() const { return (Clock::now() - start_) / std::chrono::seconds(1); }

  Console& console_;
  std::string place_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point shown_;
};

class Explainer {
 public:
  Explainer(const CaseResult& given, const Tools& tools, const Scope& scope)
      : tools_(tools),
        scope_(scope),
        case_(*given.c),
        backend_(*tools.devices.of(case_.backend).backend),
        progress_(tools.console, scope.place),
        given_(given) {}

  Explained run() {
    const Origin& origin = origin_of(case_);
    Explanation explanation{.name = given_.name, .source = origin.source, .share = origin.share};
    if (given_.is(Status::kMeasured) && origin.seconds &&
        origin.is_gpu != backend_.device().is_host) {
      replay_over_real_ = given_.typical().mean_seconds() / *origin.seconds;
      explanation.replay_over_real = replay_over_real_;
      explanation.withheld = why_withheld(*replay_over_real_);
    }
    if (explanation.withheld) {
      tools_.print(describe_briefly(explanation, given_));
      return {{given_}, explanation};
    }
    if (given_.is(Status::kPending) || given_.is(Status::kMeasured)) time_changes();
    if (!given_.is(Status::kMeasured)) {
      tools_.print((subject_ && !scope_.is_brief ? "" : title_of(case_)) + why_no_row(given_));
      return {{given_}};
    }
    time_winners_together();
    explanation.limit = find_limit();
    explanation.findings = findings();
    Explained explained{{given_}, explanation};
    std::string text = scope_.is_brief ? describe_briefly(explanation, given_)
                                       : describe(explanation, given_, subject_->device.is_host);
    for (CaseResult& result : changed_) {
      if (!result.is(Status::kMeasured)) text += why_no_row(result);
      Change name_only = *result.c->change;
      name_only.lists.reset();  // they would fill the memory, pattern by pattern
      result.c->change = std::make_shared<const Change>(name_only);
      explained.results.push_back(std::move(result));
    }
    tools_.print(text);
    return explained;
  }

 private:
  Plan plan_of(const Case& c, bool may_compress) const {
    return plan_for(c, {c.allocator}, backend_, tools_.resources.host, may_compress);
  }

  void prepare() {
    progress_.stage("analysing the indices");
    on_all_ranks_unless_interrupted([&] {
      Plan plan = plan_of(case_, true);
      tools_.resources.require_memory(plan.job, kBytesForAnIndex * plan.job.pattern.length);
      Subject subject{case_, backend_.device(), std::move(plan)};
      locality_ = locality_of(subject, tools_.resources.host);
      subject_.emplace(std::move(subject));
    });
    if (!scope_.is_brief) tools_.print(title_of(case_) + describe(*subject_, locality_));
    progress_.stage("reordering");
    on_all_ranks_unless_interrupted([&] {
      changes_ = single_changes(*subject_, [&](std::string_view name) { progress_.step(name); });
      for (const Case& probe : sharing_probes(*subject_)) probes_.emplace_back(probe);
      probes_.emplace_back(cached_probe(*subject_));
    });
  }

  std::vector<CaseResult> measure(std::vector<CaseResult> pending) {
    // A row that was timed alone has had the copy beside it.
    Comparison comparison{std::move(pending), !(scope_.is_brief && given_.is(Status::kMeasured))};
    if (scope_.seconds) comparison.most_seconds = *scope_.seconds * part_of_the_time_;
    comparison.on_turn = [&](const Case& c) {
      progress_.step(c.change ? c.change->name : c.kernel->name);
    };
    run_with_library({&comparison, 1}, tools_.runner, tools_.flags, [](Comparison&) {});
    return std::move(comparison.results);
  }

  // All in the same rounds as the row as given, or as many at a time as the memory holds.
  void time_in_turns(std::span<CaseResult* const> others) {
    std::vector<CaseResult> results = {CaseResult(case_)};
    for (const CaseResult* other : others) results.push_back(*other);
    std::vector<std::size_t> controlled;  // for each control, the place of its change
    for (std::size_t i = 0; i < others.size(); ++i) {
      for (const Case& control : controls_of(*subject_, *others[i]->c)) {
        results.emplace_back(control);
        controlled.push_back(i + 1);
      }
    }
    results = measure(std::move(results));
    for (std::size_t i = 0; i < controlled.size(); ++i) {
      const CaseResult& control = results[1 + others.size() + i];
      if (!control.is(Status::kMeasured) && results[controlled[i]].is(Status::kMeasured))
        results[controlled[i]].give_up(control.status, "without its prefetches: " + control.reason);
    }
    CaseResult& given = results.front();
    const auto is_compressed = [](const CaseResult& r) { return r.has(Condition::kCompressed); };
    if (!subject_->plan.compressed && std::ranges::any_of(results, is_compressed))
      given.give_up(Status::kNoRoom, "it does not fit beside the row as given");
    if (given.is(Status::kNoRoom) && others.size() > 1) {
      time_in_turns(others.first(others.size() / 2));
      return time_in_turns(others.subspan(others.size() / 2));
    }
    const bool is_paired = given.is(Status::kMeasured);
    for (std::size_t i = 0; i < others.size(); ++i) {
      *others[i] = std::move(results[i + 1]);
      if (!is_paired) others[i]->give_up(given.status, given.reason);
    }
    if (given.is(Status::kFailed) || (given_.is(Status::kPending) && (is_paired || others.empty())))
      given_ = std::move(given);
  }

  // One case that cannot be set up would stop all that share its rounds.
  void time_those_that_can_run(std::vector<CaseResult*> results) {
    std::erase_if(results, [&](CaseResult* result) {
      catch_skip_or_failure({result, 1}, [&] {
        on_all_ranks_unless_interrupted([&] { plan_of(*result->c, false); });
      });
      return !result->is(Status::kPending);
    });
    if (!results.empty()) time_in_turns(results);
  }

  void time_changes() {
    CaseResult prepared(case_);
    catch_skip_or_failure({&prepared, 1}, [&] { prepare(); });
    if (!prepared.is(Status::kPending)) return given_.give_up(prepared.status, prepared.reason);
    progress_.stage(
        fmt::format("timing {} changes, in turns with the row as given", changes_.size()));
    for (const Changed& change : changes_) changed_.emplace_back(change.c);
    std::vector<CaseResult*> results;
    for (auto* kind : {&changed_, &probes_}) {
      for (CaseResult& result : *kind) results.push_back(&result);
    }
    time_those_that_can_run(results);
    if (given_.is(Status::kPending)) time_in_turns({});
  }

  bool leaves_much_to_gain(const Finding& finding) const {
    return !finding.program_speedup ||
           program_speedup(INFINITY, origin_of(case_).share.value(), replay_over_real_) >=
               Finding::kLeastRatio * *finding.program_speedup;
  }

  void time_winners_together() {
    std::vector<const Changed*> winners;
    for (const Finding& finding : findings()) {
      if (!finding.gains() || !finding.needs.empty()) continue;
      if (scope_.is_brief && !leaves_much_to_gain(finding)) return;
      winners.push_back(&*std::ranges::find(changes_, finding.change, &Changed::name));
    }
    part_of_the_time_ = kPartForTheWinners;
    const std::optional<Changed> combined = combined_change(*subject_, winners);
    if (!combined) return;
    progress_.stage("timing the winners together");
    changes_.push_back(*combined);
    time_those_that_can_run({&changed_.emplace_back(combined->c)});
  }

  std::vector<Finding> findings() const {
    std::vector<Finding> all;
    for (std::size_t i = 0; i < changes_.size(); ++i) {
      if (!changed_[i].is(Status::kMeasured)) continue;
      const Changed& change = changes_[i];
      const Measurement& m = changed_[i].typical();
      Finding& finding = all.emplace_back(Finding{change.name(), change.what, m.speedup.value(),
                                                  change.is_same, change.is_combined});
      finding.needs = change.needs;
      if (change.name() == "prefetch") {
        finding.what +=
            fmt::format(" to {}, at a distance of {}", changed_[i].tuning->prefetch_hint(),
                        changed_[i].tuning->prefetch_distance);
      }
      if (change.seconds && finding.gains())
        finding.passes_to_pay = *change.seconds / (m.mean_seconds() * (m.speedup->value - 1));
      if (finding.needs.empty() && finding.passes_to_pay)
        finding.needs = needs_to_pay(*finding.passes_to_pay, origin_of(case_));
      if (const auto share = origin_of(case_).share) {
        finding.program_speedup = program_speedup(speedup_over_the_run(finding, origin_of(case_)),
                                                  *share, replay_over_real_);
      }
    }
    std::ranges::stable_sort(all, std::greater(), [](const Finding& f) { return f.speedup.value; });
    return all;
  }

  static const CaseResult* measured(const std::vector<CaseResult>& results, std::string_view name) {
    const auto found = std::ranges::find_if(
        results, [&](const CaseResult& result) { return result.c->change->name == name; });
    return found != results.end() && found->is(Status::kMeasured) ? &*found : nullptr;
  }

  // The gain for one access, since a probe's pass has another length.
  std::optional<Interval> gain_of(const CaseResult* result) const {
    if (result == nullptr) return {};
    const Measurement& m = result->typical();
    const double scale = static_cast<double>(m.accesses) / static_cast<double>(locality_.accesses);
    const auto [value, low, high] = m.speedup.value();
    return Interval{value * scale, low * scale, high * scale};
  }

  void warn_if_missing(const CaseResult& probe) const {
    if (probe.is(Status::kMeasured)) return;
    tools_.console.warn(fmt::format("the limit is named without the probe '{}', which {}: {}",
                                    probe.c->change ? probe.c->change->name : probe.c->kernel->name,
                                    probe.is(Status::kFailed) ? "failed" : "was skipped",
                                    probe.reason));
  }

  std::optional<Evidence::Latency> measure_latency() {
    progress_.stage("measuring latency");
    std::vector<double> nanoseconds;
    double chains = 1;
    for (const Case& probe : latency_probes(*subject_)) {
      chains = static_cast<double>(probe.number("chains"));
      const CaseResult result = measure({CaseResult(probe)}).front();
      warn_if_missing(result);
      if (!result.is(Status::kMeasured)) return {};
      nanoseconds.push_back(result.typical().nanoseconds_per_access());
    }
    const double one = nanoseconds.front();
    return {{one, std::min(one / std::ranges::min(nanoseconds), chains)}};
  }

  Limit find_limit() {
    for (const CaseResult& probe : probes_) warn_if_missing(probe);
    const CaseResult* huge = measured(changed_, "huge-pages");
    const Measurement& m = given_.typical();
    Evidence e{.is_host = subject_->device.is_host,
               .nanoseconds = m.nanoseconds_per_access(),
               .huge_gain = gain_of(huge),
               .cached_gain = gain_of(measured(probes_, "cached")),
               .has_atomics =
                   case_.kernel->effect == Effect::kExchanges || given_.has(Condition::kAtomicAdds),
               .far_bytes = locality_.far_bytes,
               .scattered_lines = locality_.scattered_lines,
               .line_bytes = subject_->device.fetch_bytes(),
               .memory_bytes_per_second = locality_.memory_bytes * static_cast<double>(m.accesses) /
                                          median(m.timings.seconds),
               .stream_bytes_per_second = m.stream_bytes_per_second};
    // Moving the lines may help in itself, which is not the gain of parting them.
    const auto apart = gain_of(measured(probes_, "apart"));
    const auto together = gain_of(measured(probes_, "together"));
    if (apart && together) {
      e.apart_gain = {apart->value / std::max(together->value, 1.0),
                      apart->low / std::max(together->high, 1.0),
                      apart->high / std::max(together->low, 1.0)};
    }
    e.lacks_huge_pages = huge != nullptr && huge->huge_fraction.value_or(1) < kEnoughHugePages;
    if (!locality_.caches.empty() && locality_.footprint <= locality_.caches.back().bytes)
      e.last_cache = locality_.caches.back().name;
    if (!scope_.is_brief && limit_of(e).name == "latency") e.latency = measure_latency();
    return limit_of(e);
  }

  const Tools& tools_;
  const Scope& scope_;
  const Case& case_;
  Backend& backend_;
  Progress progress_;
  CaseResult given_;
  std::optional<double> replay_over_real_;
  double part_of_the_time_ = kPartForTheChanges;
  std::optional<Subject> subject_;
  Locality locality_;
  std::vector<Changed> changes_;
  std::vector<CaseResult> changed_;  // one for each of changes_
  std::vector<CaseResult> probes_;
};

}  // namespace

CaseResult time_alone(const Case& given, const Tools& tools) {
  Comparison comparison{.results = {CaseResult(given)}, .most_seconds = kSecondsAlone};
  run_with_library({&comparison, 1}, tools.runner, tools.flags, [](Comparison&) {});
  return std::move(comparison.results.front());
}

Explained explain_case(const CaseResult& given, const Tools& tools, const Scope& scope) {
  return Explainer(given, tools, scope).run();
}

}  // namespace spatter::explain
