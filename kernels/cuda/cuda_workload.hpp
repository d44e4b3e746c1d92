#pragma once

#include "kernels/backend.hpp"

namespace spatter::cuda {

struct Card {
  int number;
  Index resident_threads;  ///< on all multiprocessors together
  Index cache_bytes;
};

std::vector<std::string_view> variant_names();
Layout layout_on(const Card& card, const Job& job);
std::unique_ptr<Workload> prepare_on(const Card& card, const Job& job);

}  // namespace spatter::cuda
