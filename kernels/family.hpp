#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "kernels/job.hpp"
#include "kernels/memory.hpp"
#include "patterns/traffic.hpp"

namespace spatter {

class Family;

/// What a kernel does to a cell of its target.
enum class Effect {
  kAssigns,
  kExchanges,  ///< assigns, atomically
  kAdds,       ///< to what was there
  kSums,       ///< assigns the sum of a bag
};

/// A row of a family's table: what the kernel reads and writes.
struct Kernel {
  std::string_view name;
  Sides sides = {};  ///< the arrays that it reaches through indices
  Effect effect = Effect::kAssigns;
  std::string_view deck_name = {};  ///< what Spatter's decks call it, where that differs
  bool has_source = true;

  const Family& family() const;
  bool has_indices() const { return sides.gathers || sides.scatters; }
};

/// What one pass moves.
struct Traffic {
  Index bytes_moved = 0;
  Index accesses = 0;
  Index index_bytes = 0;
  LineBytes lines = {};
  bool reuses_cache = false;  ///< it comes back to a sparse array that the cache can largely hold
  Index flops = 0;            ///< of a kernel that multiplies
};

/// The passes that a check follows: they began on a poisoned target.
struct CheckedPasses {
  /// More would take a float's sums past what it holds exactly.
  static constexpr Index kMost = 2;

  Index workset;
  Index passes;
  Split split;
  std::span<const int> cpus;  ///< for the check's own threads
};

/// Kernels that have the same operands, traffic model and check. Constructing one registers it.
class Family {
 public:
  /// With `has_variants` false each kernel has one loop, and there is nothing to tune.
  Family(std::string_view name, std::vector<const Kernel*> kernels, bool has_variants);
  Family(const Family&) = delete;
  Family& operator=(const Family&) = delete;
  virtual ~Family() = default;

  std::string_view name() const { return name_; }
  const std::vector<const Kernel*>& kernels() const { return kernels_; }
  bool has_variants() const { return has_variants_; }

  /// In the order in which they are given banks. It builds no list. Throws Skip.
  virtual std::vector<ArraySpec> operands(const Job& job, const Split& widest) const = 0;
  /// Sets what the job's loops and values depend on. It may go through every access, and deal them
  /// out anew. Throws Skip.
  virtual void survey(Job& /*job*/) const {}
  virtual Traffic traffic(const Job& job, Index line_bytes, Index cache_bytes) const = 0;

  /// Fills the slots of the operands that are read. It is called for one placement.
  virtual void fill_sources(const Job& job, const Arrays& arrays) const = 0;
  /// It is called for every placement.
  virtual void upload_indices(const Job& /*job*/, const Arrays& /*arrays*/) const {}
  /// Holds one workset against the formula. It shares no loop with the kernels. Throws WrongResult.
  virtual void check(const Job& job, const Arrays& arrays, const CheckedPasses& done) const = 0;

 private:
  std::string_view name_;
  std::vector<const Kernel*> kernels_;
  bool has_variants_;
};

/// The address of each row of a family's table.
template <class Table>
std::vector<const Kernel*> rows_of(const Table& table) {
  std::vector<const Kernel*> rows;
  rows.reserve(table.size());
  for (const Kernel& row : table) rows.push_back(&row);
  return rows;
}

/// Of every family.
std::vector<const Kernel*> all_kernels();

/// The kernel with the same indexed sides as `kernel` and this effect; `kernel` if there is none.
const Kernel& with_effect(const Kernel& kernel, Effect effect);

/// By either name, in any letter case. Throws InputError.
const Kernel& find_kernel(std::string_view name);

}  // namespace spatter
