#pragma once

#include <functional>

#include "benchmarks/cases/case.hpp"
#include "benchmarks/measure/console.hpp"
#include "benchmarks/measure/devices.hpp"

// What spatter_bench and spatter share around their work.
namespace spatter {

inline constexpr int kExitFailure = 1;
inline constexpr int kExitBadInput = 2;
inline constexpr int kExitSignalBase = 128;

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
