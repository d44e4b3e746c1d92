#pragma once

#include "benchmarks/explain/explanation.hpp"
#include "benchmarks/measure/case_runner.hpp"

namespace spatter::explain {

/// A case, and its repetitions or why it has none.
struct Measured {
  Case c;
  std::vector<Measurement> repetitions = {};
  std::optional<NotMeasured> missing = {};
};

/// All that is known of one row as given.
struct Explained {
  std::vector<Measured> rows;  ///< the row as given, and then each change
  std::optional<Explanation> explanation = {};
};

/// What an explanation is made with.
struct Tools {
  OpenDevices& devices;
  Resources& resources;
  CaseRunner& runner;
  Console& console;
  long repetitions;
  std::function<void(const std::string&)> print;  ///< takes each part of the text when it is known
};

/// Describes the pattern, times each change in turns with it, and names its limit. `place`, such as
/// "2/5", stands in the progress lines. Throws Interrupted.
Explained explain_case(const Case& given, const Tools& tools, const std::string& place);

}  // namespace spatter::explain
