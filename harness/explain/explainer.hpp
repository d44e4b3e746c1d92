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

/// Describes the pattern, times each change in turns with it, and names its limit. `place`, such as
/// "2/5", stands in the progress lines. Throws Interrupted.
Explained explain_case(const Case& given, const Tools& tools, const std::string& place);

}  // namespace spatter::explain
