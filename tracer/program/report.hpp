#pragma once

#include <filesystem>
#include <vector>

#include "tracer/native/samples.hpp"
#include "tracer/program/command_line.hpp"

namespace spatter::tracer {

std::filesystem::path deck_of_rank(const Command& command, int rank);

/// Prints the tables of one rank's modules, and writes its deck. `native` may be null. If its
/// samples are of no use, the shares are of accesses, and an InputError follows the deck.
void report(const Command& command, const std::vector<const Module*>& modules, const Ending& ending,
            const NativeRun* native);

}  // namespace spatter::tracer
