#pragma once

#include <map>

#include "benchmarks/measure/case_runner.hpp"

namespace spatter {

/// A row is disturbed if its 95% interval reaches further than this from its mean. The HTML report
/// has the same rule.
inline constexpr double kMostReach = 0.1;

/// One repetition of a case, or an aggregate of several, as Google Benchmark reports it.
struct Row {
  std::string run_name;   ///< the case's
  std::string aggregate;  ///< "mean", "median", "stddev", "cv", or empty
  Index repetition = 0;
  Index iterations = 0;
  double time = 0;  ///< in the unit asked for
  std::map<std::string, double> counters;
  std::string label;

  std::string name() const { return aggregate.empty() ? run_name : run_name + '_' + aggregate; }
  std::optional<double> counter(const std::string& key) const;

  /// The label's notes. A deck entry's own name, which may hold anything, is the last.
  std::vector<std::string> notes() const;
  bool has_note(std::string_view note) const;
  /// "fits in cache", "partly in cache", or empty.
  std::string_view cache_note() const;

  /// How far the 95% interval of the rate reaches from it, as a fraction.
  std::optional<double> reach() const;
  bool is_disturbed() const { return reach() > kMostReach || has_note("throttled"); }
};

/// A case's rows, or why there are none.
struct CaseReport {
  const Case* c;
  std::size_t family = 0;    ///< Google Benchmark numbers the stems,
  std::size_t instance = 0;  ///< and the cases of each
  std::vector<Row> rows = {};
  std::optional<NotMeasured> missing = NotMeasured{false, "interrupted"};
  bool has_ended = false;
};

}  // namespace spatter
