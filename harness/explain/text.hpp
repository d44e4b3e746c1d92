#pragma once

#include "harness/explain/locality.hpp"
#include "harness/results/case_result.hpp"
#include "harness/results/explanation.hpp"

// What --explain prints. No line is longer than 100 columns.
namespace spatter::explain {

std::string title_of(const Case& c);

/// A few lines about the pattern.
std::string describe(const Subject& subject, const Locality& locality);

/// The time as given, the table of changes, and the limit.
std::string describe(const Explanation& explanation, const Measurement& given, bool is_host);

std::string why_no_row(const CaseResult& result);

/// What holds for every explanation.
std::string closing_words();

}  // namespace spatter::explain
