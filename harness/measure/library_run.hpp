#pragma once

#include "harness/measure/case_runner.hpp"
#include "harness/measure/library_flags.hpp"

// Google Benchmark runs the cases, and any plain BENCHMARK that is linked beside them.
namespace spatter {

/// The library's own keys of a result's context.
Json library_context();

/// The names of the plain BENCHMARKs. Throws InputError if two are the same.
const std::vector<std::string>& plain_benchmarks();

/// Registers each case of `comparisons`, and has the library run them, with the plain BENCHMARKs
/// that are among them. Calls `on_end` when all results of a comparison have their rows, or a
/// reason for having none. Throws Interrupted.
void run_with_library(std::span<Comparison> comparisons, CaseRunner& runner,
                      const LibraryFlags& flags, const std::function<void(Comparison&)>& on_end);

}  // namespace spatter
