#include "benchmarks/explain/explainer.hpp"

#include <fmt/format.h>

#include <chrono>

#include "benchmarks/explain/changes.hpp"
#include "benchmarks/explain/probes.hpp"
#include "benchmarks/explain/text.hpp"
#include "benchmarks/measure/all_ranks.hpp"
#include "benchmarks/measure/label.hpp"

namespace spatter::explain {
namespace {

using Clock = std::chrono::steady_clock;

// The most that the analysis and the reordered lists take, beside the buffers.
constexpr Index kBytesForAnIndex = 96;

// Of the repetition with the median speed-up.
const Measurement& typical(const Measured& measured) {
  std::vector<const Measurement*> all;
  all.reserve(measured.repetitions.size());
  for (const Measurement& m : measured.repetitions) all.push_back(&m);
  std::ranges::stable_sort(all, {},
                           [](const Measurement* m) { return m->speedup ? m->speedup->value : 0; });
  return *all[(all.size() - 1) / 2];
}

double nanoseconds_of(const Measured& measured) {
  return counters_of(typical(measured)).at("ns_per_access");
}

bool was_compressed(const CaseResult& result) {
  if (result.repetitions.empty()) return false;
  const std::string& label = result.repetitions.front().label;
  return label.find("compressed") < label.find("name: ");
}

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
  Explainer(const Case& given, const Tools& tools, const std::string& place)
      : tools_(tools),
        backend_(*tools.devices.of(given.backend).backend),
        progress_(tools.console, place),
        given_{given} {}

  Explained run() {
    try {
      if (given_.c.refusal) throw Skip(*given_.c.refusal);
      prepare();
    } catch (const Skip& skip) {
      given_.missing = {false, skip.what()};
    } catch (const Failure& failure) {
      given_.missing = {true, failure.what()};
    }
    if (!given_.missing) time_changes();
    Explained explained{{given_}};
    if (given_.missing) {
      tools_.print((subject_ ? "" : title_of(given_.c)) + describe(given_.c, *given_.missing));
      return explained;
    }
    time_winners_together();
    explained.explanation = {given_.c.name(), find_limit(), findings()};
    std::string text = describe(*explained.explanation, typical(given_), subject_->device.is_host);
    for (const Measured& row : changed_rows_) {
      explained.rows.push_back(row);
      if (row.missing) text += describe(row.c, *row.missing);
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
      Plan plan = plan_of(given_.c, true);
      tools_.resources.require_memory(plan.job, kBytesForAnIndex * plan.job.pattern.length);
      Subject subject{given_.c, backend_.device(), std::move(plan)};
      locality_ = locality_of(subject, tools_.resources.host);
      subject_.emplace(std::move(subject));
    });
    tools_.print(title_of(given_.c) + describe(*subject_, locality_));
    progress_.stage("reordering");
    on_all_ranks_unless_interrupted([&] {
      changes_ = single_changes(*subject_, [&](std::string_view name) { progress_.step(name); });
      probes_ = sharing_probes(*subject_);
      probes_.push_back(cached_probe(*subject_));
    });
  }

  Comparison measure(const std::vector<const Case*>& cases) {
    Comparison comparison(cases);
    comparison.on_turn = [&](const Case& c) {
      progress_.step(c.change ? c.change->name : c.kernel->name);
    };
    for (long repetition = 0; repetition < tools_.repetitions; ++repetition)
      tools_.runner.measure(comparison);
    tools_.runner.release();
    return comparison;
  }

  // All in the same rounds as the row as given, or as many at a time as the memory holds.
  void time_in_turns(std::span<Measured* const> rows) {
    std::vector<const Case*> cases = {&given_.c};
    for (const Measured* row : rows) cases.push_back(&row->c);
    const std::vector<CaseResult> results = measure(cases).results;
    const auto& trouble = results.front().missing;
    const bool is_crowded =
        (trouble && !trouble->has_failed) ||
        (!subject_->plan.compressed && std::ranges::any_of(results, was_compressed));
    if (is_crowded && rows.size() > 1) {
      time_in_turns(rows.first(rows.size() / 2));
      return time_in_turns(rows.subspan(rows.size() / 2));
    }
    const auto unpaired = is_crowded && !trouble
                              ? NotMeasured{false, "it does not fit beside the row as given"}
                              : trouble;
    if (!unpaired && given_.repetitions.empty()) given_.repetitions = results.front().repetitions;
    if (unpaired && (unpaired->has_failed || rows.empty())) given_.missing = unpaired;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      rows[i]->missing = unpaired ? unpaired : results[i + 1].missing;
      if (!rows[i]->missing) rows[i]->repetitions = results[i + 1].repetitions;
    }
  }

  // One case that cannot be set up would stop all that share its rounds.
  void time_those_that_can_run(std::vector<Measured*> rows) {
    std::erase_if(rows, [&](Measured* row) {
      const auto refusal =
          refusal_of([&] { on_all_ranks_unless_interrupted([&] { plan_of(row->c, false); }); });
      if (refusal) row->missing = {false, *refusal};
      return refusal.has_value();
    });
    if (!rows.empty()) time_in_turns(rows);
  }

  void time_changes() {
    progress_.stage(
        fmt::format("timing {} changes, in turns with the row as given", changes_.size()));
    for (const Changed& change : changes_) changed_rows_.push_back({change.c});
    for (const Case& probe : probes_) probe_rows_.push_back({probe});
    std::vector<Measured*> rows;
    for (auto* kind : {&changed_rows_, &probe_rows_}) {
      for (Measured& row : *kind) rows.push_back(&row);
    }
    time_those_that_can_run(rows);
    if (given_.repetitions.empty() && !given_.missing) time_in_turns({});
  }

  void time_winners_together() {
    std::vector<const Changed*> winners;
    for (const Finding& finding : findings()) {
      if (finding.gains())
        winners.push_back(&*std::ranges::find(changes_, finding.change, &Changed::name));
    }
    const std::optional<Changed> combined = combined_change(*subject_, winners);
    if (!combined) return;
    progress_.stage("timing the winners together");
    changes_.push_back(*combined);
    time_those_that_can_run({&changed_rows_.emplace_back(Measured{combined->c})});
  }

  std::vector<Finding> findings() const {
    std::vector<Finding> all;
    for (std::size_t i = 0; i < changes_.size(); ++i) {
      if (changed_rows_[i].missing) continue;
      const Changed& change = changes_[i];
      const Measurement& m = typical(changed_rows_[i]);
      Finding& finding =
          all.emplace_back(Finding{change.name(), change.what, m.speedup.value(), change.is_same});
      if (change.name() == "prefetch") {
        finding.what += fmt::format(" to {}, at a distance of {}", m.tuning.prefetch_hint(),
                                    m.tuning.prefetch_distance);
      }
      if (change.seconds && finding.gains())
        finding.passes_to_pay =
            *change.seconds / (mean(m.timings.seconds) * (m.speedup->value - 1));
    }
    std::ranges::stable_sort(all, std::greater(), [](const Finding& f) { return f.speedup.value; });
    return all;
  }

  // For each access, as a probe's pass has another length.
  std::optional<double> gain_of(const std::vector<Measured>& rows, std::string_view name) const {
    const auto row = std::ranges::find(
        rows, name, [](const Measured& m) -> std::string_view { return m.c.change->name; });
    if (row == rows.end() || row->missing) return {};
    const Measurement& m = typical(*row);
    return m.speedup.value().value * static_cast<double>(m.accesses) /
           static_cast<double>(locality_.accesses);
  }

  void warn_of_missing(const Case& probe, const std::optional<NotMeasured>& missing) const {
    if (!missing) return;
    tools_.console.warn(fmt::format("the limit is named without the probe '{}', which {}: {}",
                                    probe.change ? probe.change->name : probe.kernel->name,
                                    missing->has_failed ? "failed" : "was skipped",
                                    missing->reason));
  }

  std::optional<Evidence::Latency> measure_latency() {
    progress_.stage("measuring latency");
    std::vector<double> nanoseconds;
    double chains = 1;
    for (const Case& probe : latency_probes(*subject_)) {
      chains = static_cast<double>(probe.number("chains"));
      const CaseResult result = measure({&probe}).results.front();
      warn_of_missing(probe, result.missing);
      if (result.missing) return {};
      nanoseconds.push_back(nanoseconds_of({probe, result.repetitions}));
    }
    const double one = nanoseconds.front();
    return {{one, std::min(one / std::ranges::min(nanoseconds), chains)}};
  }

  Limit find_limit() {
    for (const Measured& probe : probe_rows_) warn_of_missing(probe.c, probe.missing);
    const Measurement& m = typical(given_);
    Evidence e{.is_host = subject_->device.is_host,
               .nanoseconds = nanoseconds_of(given_),
               .huge_gain = gain_of(changed_rows_, "huge-pages"),
               .cached_gain = gain_of(probe_rows_, "cached"),
               .has_atomics = given_.c.kernel->effect == Effect::kExchanges ||
                              (given_.c.kernel->effect == Effect::kAdds && m.has_several_writers &&
                               m.threads != 1),
               .far_bytes = locality_.far_bytes,
               .scattered_lines = locality_.scattered_lines,
               .line_bytes = subject_->device.fetch_bytes(),
               .memory_bytes_per_second = locality_.memory_bytes * static_cast<double>(m.accesses) /
                                          median(m.timings.seconds),
               .stream_bytes_per_second = m.stream_bytes_per_second};
    // Moving the lines may help in itself, which is not the gain of parting them.
    const auto apart = gain_of(probe_rows_, "apart");
    const auto together = gain_of(probe_rows_, "together");
    if (apart && together) e.apart_gain = *apart / std::max(*together, 1.0);
    const auto& granted = tools_.runner.huge_fractions();
    e.lacks_huge_pages = e.huge_gain && granted.contains(given_.c.backend) &&
                         granted.at(given_.c.backend) < kEnoughHugePages;
    if (!locality_.caches.empty() && locality_.footprint <= locality_.caches.back().bytes)
      e.last_cache = locality_.caches.back().name;
    if (limit_of(e).name == "latency") e.latency = measure_latency();
    return limit_of(e);
  }

  const Tools& tools_;
  Backend& backend_;
  Progress progress_;
  Measured given_;
  std::optional<Subject> subject_;
  Locality locality_;
  std::vector<Changed> changes_;
  std::vector<Measured> changed_rows_;  // one for each of changes_
  std::vector<Case> probes_;
  std::vector<Measured> probe_rows_;
};

}  // namespace

Explained explain_case(const Case& given, const Tools& tools, const std::string& place) {
  return Explainer(given, tools, place).run();
}

}  // namespace spatter::explain
