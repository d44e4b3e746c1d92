#pragma once

#include "benchmarks/cases/case.hpp"
#include "benchmarks/measure/console.hpp"
#include "benchmarks/measure/devices.hpp"

namespace spatter {

/// Times one of `cases` whenever standard input asks, so that `spatter_compare ab` can have two
/// builds take turns. docs/comparing.md has the protocol. Returns when the input ends.
void take_turns(const std::vector<Case>& cases, OpenDevices& devices, Resources& resources,
                Console& console);

}  // namespace spatter
