#pragma once

#include <iosfwd>
#include <optional>
#include <vector>

#include "patterns/deck_writer.hpp"
#include "tracer/loops/loops.hpp"

namespace spatter::tracer {

/// `run_seconds` is the time of the usual build, if that ran.
void write_deck(std::ostream& out, DeckFormat format, const std::vector<Loop>& loops,
                std::optional<double> run_seconds, Tracker& tracker);

}  // namespace spatter::tracer
