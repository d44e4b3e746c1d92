#pragma once

#include <cstddef>
#include <memory>

namespace spatter {

enum class Pages { kHuge, kBase };

/// Anonymous memory on the pages asked for, as far as the OS grants them.
class Mapping {
 public:
  /// Touches nothing. Throws std::bad_alloc.
  Mapping(std::size_t bytes, Pages pages);
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping();

  void* data() const { return data_; }
  bool suits(std::size_t bytes, Pages pages) const { return bytes <= bytes_ && pages == pages_; }

  /// The part of the touched memory that lies on huge pages, from 0 to 1.
  double huge_fraction() const;

 private:
  void* region_;
  std::size_t region_bytes_;
  char* data_;
  std::size_t bytes_;
  Pages pages_;
};

/// Keeps the latest mapping for the next case: faulting in 4 GiB takes longer than measuring it.
class PagePool {
 public:
  /// Reuse keeps each page on the NUMA node that first touched it, so turn it off across nodes.
  explicit PagePool(bool reuses) : reuses_(reuses) {}

  /// The contents are whatever the last user left.
  std::shared_ptr<Mapping> take(std::size_t bytes, Pages pages);
  void release() { kept_.reset(); }

 private:
  bool reuses_;
  std::shared_ptr<Mapping> kept_;
};

}  // namespace spatter
