#pragma once

#include <map>

#include "benchmarks/measure/case_runner.hpp"

namespace spatter {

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
};

/// A case that has ended: its rows, or why there are none.
struct CaseReport {
  const Case* c;
  std::vector<Row> rows = {};
  std::optional<NotMeasured> missing = {};
};

}  // namespace spatter
