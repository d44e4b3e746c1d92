#pragma once

#include <cstddef>
#include <cstdint>
#include <fstream>
#include <stdexcept>
#include <string>

#if __has_include(<unistd.h>)
#include <unistd.h>
#endif

namespace abc {

/// How addresses map to banks: cell after cell, round robin. On a CPU the banks are the sets of
/// the L1 data cache, and a cell is a line.
class geometry {
 public:
  /// Throws std::invalid_argument unless cell_bytes is a power of two and the period is at most 1
  /// GiB.
  constexpr geometry(std::size_t banks, std::size_t cell_bytes) : banks_(banks), cell_(cell_bytes) {
    if (!is_valid(banks, cell_bytes)) {
      throw std::invalid_argument(
          "abc: a geometry needs at least one bank, cells of a power of two bytes, and at most 1 "
          "GiB in all");
    }
  }

  /// This machine's L1 data cache; 64 sets of 64 bytes where the OS does not say.
  static geometry host() {
    static const geometry found = read_host();
    return found;
  }

  /// The paper's machine. It does not give the cell size; 128 bytes is assumed.
  static constexpr geometry sx_aurora() { return {1536, 128}; }

  constexpr std::size_t banks() const { return banks_; }
  constexpr std::size_t cell_bytes() const { return cell_; }
  /// Addresses this many bytes apart share a bank.
  constexpr std::size_t period() const { return banks_ * cell_; }

  std::size_t bank_of(const void* address) const {
    return reinterpret_cast<std::uintptr_t>(address) / cell_ % banks_;
  }

  /// The paper's d: how many banks `a` lies after `b`.
  std::size_t distance(const void* a, const void* b) const {
    return (bank_of(a) + banks_ - bank_of(b)) % banks_;
  }

  /// The paper's rule: the bank of a group's array number `ordinal`, from 1. Each halves one of the
  /// widest gaps. Once gaps are narrower than a bank, arrays share banks, evenly.
  constexpr std::size_t assigned_bank(std::size_t ordinal) const {
    const std::uint64_t earlier = (ordinal - 1) & 0xffffffffU;
    if (earlier == 0) return 0;
    std::uint64_t gaps = 1;
    while (2 * gaps <= earlier) gaps *= 2;
    return static_cast<std::size_t>(banks_ * (2 * (earlier - gaps) + 1) / (2 * gaps));
  }

  /// Bytes from `address` to the next start of a cell of `bank`; less than period().
  constexpr std::size_t padding_to(std::uintptr_t address, std::size_t bank) const {
    return (bank % banks_ * cell_ + period() - address % period()) % period();
  }

  friend constexpr bool operator==(const geometry& a, const geometry& b) {
    return a.banks_ == b.banks_ && a.cell_ == b.cell_;
  }
  friend constexpr bool operator!=(const geometry& a, const geometry& b) { return !(a == b); }

 private:
  static constexpr bool is_valid(std::size_t banks, std::size_t cell) {
    return banks > 0 && cell > 0 && (cell & (cell - 1)) == 0 &&
           banks <= (std::size_t{1} << 30) / cell;
  }

  // The L1, not the L2: the rule halves the period, so over an L2's 1024 sets the first 16 arrays
  // would all stay in one L1 set.
  static geometry read_host() {
    for (int index = 0; index < 4; ++index) {
      const std::string folder = "/sys/devices/system/cpu/cpu0/cache/index" + std::to_string(index);
      int level = 0;
      std::string type;
      std::size_t sets = 0;
      std::size_t line = 0;
      std::ifstream(folder + "/level") >> level;
      std::ifstream(folder + "/type") >> type;
      std::ifstream(folder + "/number_of_sets") >> sets;
      std::ifstream(folder + "/coherency_line_size") >> line;
      if (level == 1 && type != "Instruction" && is_valid(sets, line)) return {sets, line};
    }
#if defined(_SC_LEVEL1_DCACHE_ASSOC)
    const long ways = sysconf(_SC_LEVEL1_DCACHE_ASSOC);
    const long line = sysconf(_SC_LEVEL1_DCACHE_LINESIZE);
    if (ways > 0 && line > 0) {
      const auto sets = static_cast<std::size_t>(sysconf(_SC_LEVEL1_DCACHE_SIZE) / ways / line);
      if (is_valid(sets, static_cast<std::size_t>(line)))
        return {sets, static_cast<std::size_t>(line)};
    }
#endif
    return {64, 64};
  }

  std::size_t banks_;
  std::size_t cell_;
};

}  // namespace abc
