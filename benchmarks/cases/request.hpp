#pragma once

#include <filesystem>

#include "benchmarks/cases/case.hpp"

namespace spatter {

/// Which cases the user asks for. An empty list was not given.
struct Request {
  std::optional<std::string> sweep;
  std::vector<const Kernel*> kernels;
  std::vector<Index> elements, strides, rands, vecs, blocks;
  std::vector<Index> arrays, offsets, grids;

  std::vector<std::filesystem::path> decks, matrices;
  std::vector<std::string> patterns;
  Entry overrides;  ///< a deck's keys, given as flags

  std::optional<std::string_view> backend;  ///< the only one to use, whatever a deck says
  std::vector<const Allocator*> allocators;
  std::vector<std::string> impls;
  std::vector<Pages> pages;
  std::vector<Index> threads;
  Index worksets = 0;
  std::optional<Index> runs;
  std::uint64_t seed = 1;
  std::optional<abc::geometry> banks;
  std::optional<ByteRange> persist;
  std::optional<bool> strong_scaling;

  bool has_user_patterns() const {
    return !decks.empty() || !matrices.empty() || !patterns.empty() ||
           overrides.has("pattern-gather") || overrides.has("pattern-scatter");
  }
};

}  // namespace spatter
