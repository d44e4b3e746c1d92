#pragma once

#include "benchmarks/measure/experiment.hpp"
#include "benchmarks/measure/measurement.hpp"

namespace spatter {

/// With this part of the buffers on huge pages, they count as granted.
inline constexpr double kEnoughHugePages = 0.9;

/// Of the indices that all ranks really use, as 16 hexadecimal digits. Every rank calls it.
std::string digest_over_ranks(const Job& job);

/// The notes of docs/results.md. `digest` may be empty.
std::string label_of(const Case& c, const Experiment::Conditions& conditions, const Measurement& m,
                     const std::string& digest, bool throttled);

}  // namespace spatter
