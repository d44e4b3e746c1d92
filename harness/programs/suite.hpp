#pragma once

#include "harness/explain/explainer.hpp"
#include "harness/explain/gpu_entries.hpp"
#include "harness/programs/bench_options.hpp"
#include "harness/report/context.hpp"

namespace spatter {

/// Runs the `plain` BENCHMARKs and the facts' cases, or explains the cases, and writes the results
/// with the `gpu_entries` in the formats asked for. Returns the exit code. Throws as
/// Report::finish() does.
int run_suite(const BenchOptions& options, const RunFacts& facts,
              const std::vector<std::string>& plain, const explain::CountedEntries& gpu_entries,
              explain::Tools tools);

}  // namespace spatter
