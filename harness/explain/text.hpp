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
std::string describe(const Explanation& explanation, const CaseResult& given, bool is_host);

/// A few lines for one of a program's many entries, with their own title.
std::string describe_briefly(const Explanation& explanation, const CaseResult& given);

/// "force.cpp:327", with no folder, or the function where the line is not known.
std::string line_of(const SourceLine& source);

/// "force.cpp:327 in compute (app.3)", or the entry's name alone.
std::string place_of(const Case& c);

/// "65%", and "0.4%" for a small one.
std::string percent_of_time(double share);

/// "12 passes".
std::string passes_text(double passes);

std::string why_no_row(const CaseResult& result);

/// What holds for every explanation.
std::string closing_words();

}  // namespace spatter::explain
