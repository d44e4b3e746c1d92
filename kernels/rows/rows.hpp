#pragma once

#include "kernels/moves/operands.hpp"
#include "kernels/rows/form.hpp"

// Gathers that are summed row by row. They have a gather's operands, and these after them.
namespace spatter {

enum RowOperand : std::size_t {
  kValues = kMoveOperands,
  kOffsets,
  kPieces,  ///< what pieces_of() gives
  kRowOperands
};

Terms terms_of(const Kernel& kernel);

/// Only GatherSum knows equal bags without reading where they start, as an embedding's loop does.
bool reads_offsets(const Job& job);

/// For a device that has pointers.
RowOperands row_operands_of(const Arrays& arrays, Index workset);

/// On an accelerator a group of work items takes at most so many terms of a row; the rest are
/// pieces, which other groups add to it. INT64_MAX where the job's rows stay whole.
Index longest_piece(const Job& job);

/// Three numbers for each piece: its row, and where it starts and ends in the list.
std::vector<Index> pieces_of(const Job& job);

/// How many work items might share a row, where `across` lie side by side across each term. The
/// likeliest comes first.
std::vector<Index> sharers_to_try(const Job& job, Index across);

/// The most of `wanted` that share a row in groups of `block` work items.
Index sharers_within(const Job& job, Index wanted, Index across, Index block);

}  // namespace spatter
