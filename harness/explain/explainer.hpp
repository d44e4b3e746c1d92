#pragma once

#include "harness/measure/library_run.hpp"
#include "harness/results/explanation.hpp"

namespace spatter::explain {

/// All that is known of one row as given.
struct Explained {
  std::vector<CaseResult> results;  ///< the row as given, and then each change
  std::optional<Explanation> explanation = {};
};

/// What an explanation is made with.
struct Tools {
  OpenDevices& devices;
  Resources& resources;
  CaseRunner& runner;
  Console& console;
  const LibraryFlags& flags;
  std::function<void(const std::string&)> print =
      {};  ///< takes each part of the text when it is known
};

/// How one row is explained.
struct Scope {
  std::string place;      ///< such as "2/5", for the progress lines
  bool is_brief = false;  ///< a few lines, and no measurement that only adds detail to them
  std::optional<double> seconds = {};  ///< with little time, the changes get fewer rounds
};

/// Times the row as given, and nothing else. Throws Interrupted.
CaseResult time_alone(const Case& given, const Tools& tools);

/// Describes the pattern, times each change in turns with it, and names its limit. `given` is
/// pending, or comes from time_alone(). The advice is withheld if its time is unlike the real
/// loop's. Throws Interrupted.
Explained explain_case(const CaseResult& given, const Tools& tools, const Scope& scope);

}  // namespace spatter::explain
