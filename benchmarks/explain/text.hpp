#pragma once

#include "benchmarks/explain/explanation.hpp"
#include "benchmarks/explain/locality.hpp"
#include "benchmarks/report/row.hpp"

// What --explain prints. No line is longer than 100 columns.
namespace spatter::explain {

std::string title_of(const Case& c);

/// A few lines about the pattern.
std::string describe(const Subject& subject, const Locality& locality);

/// The time as given, the table of changes, and the limit.
std::string describe(const Explanation& explanation, const Measurement& given, bool is_host);

/// Of a case that has no row.
std::string describe(const Case& c, const NotMeasured& missing);

/// What holds for every explanation.
std::string closing_words();

}  // namespace spatter::explain
