#pragma once

#include "harness/explain/subject.hpp"

// Cases that take one cause of slowness away, or measure one of the machine's limits. They do other
// work than the row as given, so they are evidence and not advice, and have no rows.
namespace spatter::explain {

/// The same loop on so few elements that they stay in the nearest cache.
Case cached_probe(const Subject& subject);

/// The lines that workers write to most are moved: in the first case to one place, and in the
/// second to a place for each worker. Empty if workers share no line.
std::vector<Case> sharing_probes(const Subject& subject);

/// Chase over as many lines as the indexed arrays have: with one chain, and with plenty.
std::vector<Case> latency_probes(const Subject& subject);

}  // namespace spatter::explain
