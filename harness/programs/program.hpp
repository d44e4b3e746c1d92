#pragma once

#include <functional>

#include "harness/cases/case.hpp"
#include "harness/measure/console.hpp"
#include "harness/measure/devices.hpp"
#include "text/exit_code.hpp"

// What spatter_bench and spatter share around their work.
namespace spatter {

/// Starts the ranks, runs `body`, and turns what it throws into a message and an exit code.
int run_program(std::string_view name, const std::function<int(Console&)>& body);

/// This rank's share of the machine, bound to `numa_node` if that is given.
Host claim_host(std::optional<int> numa_node);

/// Throws InputError if the ranks have different cases: they would wait for each other for ever.
void require_same_cases(const std::vector<Case>& cases);

/// Warns of what would spoil the measurement of `cases`, on any rank.
void warn_of_conditions(const std::vector<Case>& cases, const OpenDevices& devices,
                        const Host& host, Console& console);

}  // namespace spatter
