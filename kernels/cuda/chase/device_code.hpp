#pragma once

namespace spatter::cuda {

/// (const int64* next, const int64* starts, int64* ends, int64 chains, int64 steps): a thread for
/// each chain.
const void* chase_kernel();

}  // namespace spatter::cuda
