#pragma once

#include <optional>
#include <vector>

#include "tracer/log/trace.hpp"

namespace spatter::tracer {

/// If each of the site's addresses comes from the load before it, as in a search or a walk: the
/// mean number of loads in one such chain. `pitch` is the size of an element, and `links` are the
/// reads that may give an address.
std::optional<double> chain_length(const Site& site, Word pitch,
                                   const std::vector<const Site*>& links);

}  // namespace spatter::tracer
