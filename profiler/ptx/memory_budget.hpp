#pragma once

#include <cstdint>

#include "profiler/ptx/fault.hpp"
#include "text/number.hpp"

namespace spatter::ptx {

/// The host memory that a run may take. Whatever grows with the kernel's work is charged first.
class MemoryBudget {
 public:
  explicit MemoryBudget(std::uint64_t limit) : limit_(limit) {}

  /// Throws unless `bytes` more would fit.
  void require(std::uint64_t bytes) const {
    if (bytes > limit_ - used_) {
      throw Fault(Fault::Kind::kMemoryBudget, "the run needs more than its memory budget of " +
                                                  format_bytes(static_cast<double>(limit_)));
    }
  }
  void charge(std::uint64_t bytes) {
    require(bytes);
    used_ += bytes;
  }
  void refund(std::uint64_t bytes) { used_ -= bytes; }
  std::uint64_t used() const { return used_; }
  std::uint64_t left() const { return limit_ - used_; }

 private:
  std::uint64_t limit_;
  std::uint64_t used_ = 0;
};

/// A charge that is refunded when its owner goes.
class Charge {
 public:
  explicit Charge(MemoryBudget& budget, std::uint64_t bytes = 0) : budget_(budget) { add(bytes); }
  ~Charge() { budget_.refund(bytes_); }
  Charge(const Charge&) = delete;
  Charge& operator=(const Charge&) = delete;

  void add(std::uint64_t bytes) {
    budget_.charge(bytes);
    bytes_ += bytes;
  }

 private:
  MemoryBudget& budget_;
  std::uint64_t bytes_ = 0;
};

}  // namespace spatter::ptx
