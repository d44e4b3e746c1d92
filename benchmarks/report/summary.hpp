#pragma once

#include "benchmarks/report/row.hpp"

namespace spatter {

/// A device as the summary names it.
struct Subject {
  std::string_view backend;
  std::string name;
  bool is_gpu = false;
  bool has_given_stream = false;
};

/// What the run found, in a few sentences. They pick their rows and judge them as the HTML report's
/// first screen does.
std::string summary_of(const std::vector<CaseReport>& reports, const std::vector<Subject>& devices);

}  // namespace spatter
