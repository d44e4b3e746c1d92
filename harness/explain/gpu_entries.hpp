#pragma once

#include "harness/measure/devices.hpp"
#include "harness/results/case_result.hpp"
#include "harness/results/explanation.hpp"

// --explain for a deck's entries that came from a GPU. A CPU's times say nothing of them.
namespace spatter::explain {

/// Takes their cases on the host's CPUs out of `cases`. Returns one for each that no GPU will time.
std::vector<Case> take_gpu_entries_off_the_host(std::vector<Case>& cases, OpenDevices& devices);

struct CountedEntries {
  std::vector<CaseResult> skipped;        ///< one for each case, since none was timed
  std::vector<Explanation> explanations;  ///< the costliest first
  std::string text;
};

CountedEntries count_entries(const std::vector<Case>& cases);

}  // namespace spatter::explain
