#pragma once

#include <vector>

#include "profiler/ptx/program.hpp"

namespace spatter::ptx {

/// Appends one function's `body`, whose branches count from its start, to `code`.
///
/// A warp always runs the lanes that are at the lowest instruction. So that lanes which parted
/// meet again where their paths do, however the compiler arranged the text, each basic block is
/// put after all that lead to it, each loop is kept together, and a loop goes round again only
/// from its end. Throws InputError if loops nest too deep.
void append_in_order(const std::vector<Instruction>& body, std::vector<Instruction>& code);

}  // namespace spatter::ptx
