#pragma once

#include "harness/cases/case.hpp"
#include "harness/measure/console.hpp"
#include "harness/measure/devices.hpp"

namespace spatter {

/// Times one of `cases`, or of the `plain` BENCHMARKs, whenever standard input asks, so that
/// `spatter_compare ab` can have two builds take turns. Returns when the input ends.
///
/// It first prints a line of JSON with `protocol`, `cases` and `context`. Each line of input, which
/// is `open NAME`, `retune NAME`, `turn` or `close`, then gets one with a `status`, and for a turn
/// its `seconds`.
void take_turns(const std::vector<Case>& cases, const std::vector<std::string>& plain,
                OpenDevices& devices, Resources& resources, Console& console);

}  // namespace spatter
