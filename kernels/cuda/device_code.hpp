#pragma once

#include "kernels/form.hpp"

// The kernels, as the host sees them: entry points for cudaLaunchKernel, and their arguments.
// C++17, for nvcc.
namespace spatter::cuda {

enum class Variant {
  kPlain,      ///< the paper's: a thread moves `vec` neighbouring elements
  kCoalesced,  ///< neighbouring threads move neighbouring elements, at every `vec`
  kReadOnly,   ///< coalesced, with loads through the read-only path
  kStreaming,  ///< coalesced, with what is used once marked to leave the caches first
};

struct ListArguments {
  Operands operands;
  std::int64_t length;
};

/// A Walk, with the step from one of a worker's repeats to its next already divided.
struct Stepping {
  Walk walk;
  std::int64_t phase_step;
  std::int64_t origin_step;
};

/// Thread t moves element t mod length, for the repeats t / length + k x workers.
struct ReplayArguments {
  Operands operands;
  std::int64_t length;
  std::int64_t count;
  std::int64_t workers;
  std::int64_t slots;  ///< of a dense side; as many workers share each copy of a dense target
  Stepping source;
  Stepping target;
};

/// (ListArguments). `form` and `vec` are places in kForms and kVecs.
const void* list_kernel(Variant variant, std::size_t form, std::size_t vec);
/// (ReplayArguments). A replay is always coalesced, so kPlain is kCoalesced.
const void* replay_kernel(Variant variant, std::size_t form, std::size_t vec);

/// (double* cells, int64 begin, int64 end, double first, double step, int64 period)
const void* fill_kernel();
/// (const double* cells, int64 count, uint32* words): a bit for each cell that is not poison.
const void* mark_kernel();
/// (const double* cells, const uint64* words, int64 word_count, const int64* group_starts, int64
/// words_per_group, double* packed)
const void* pack_kernel();
/// (int64 cycles): keeps the stream busy.
const void* hold_kernel();

}  // namespace spatter::cuda
