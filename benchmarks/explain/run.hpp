#pragma once

#include "benchmarks/report/result_file.hpp"

namespace spatter::explain {

/// Explains each of the facts' cases, and writes the results in the formats asked for. Returns the
/// exit code. Throws InputError if every case was skipped.
int explain_and_report(const std::string& program, const RunFacts& facts, OpenDevices& devices,
                       Resources& resources, CaseRunner& runner, Console& console);

}  // namespace spatter::explain
