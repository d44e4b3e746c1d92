#pragma once

#include <optional>
#include <stdexcept>
#include <string>

#include "allocators/layout.hpp"
#include "allocators/pages.hpp"
#include "kernels/kernel.hpp"

namespace spatter {

/// A case that cannot run here, and why. It is reported, and is no failure.
class Skip : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct ByteRange {
  Index begin = 0;
  Index end = INT64_MAX;
};

/// What a backend is asked to set up.
struct Job {
  const Kernel* kernel = nullptr;
  Pattern pattern = {};  ///< an array kernel has only `length`, which is its n
  Index arrays = 0;      ///< of VectorAdd
  bool several_writers = false;
  Placement placement = {};
  Index worksets = 1;
  Pages pages = Pages::kHuge;
  int threads = 0;                        ///< 0 is the backend's default
  std::optional<ByteRange> persist = {};  ///< of the source, to keep in a GPU's L2
};

/// How a pass is run. A `vec` or `block` of 0 is the backend's default.
struct Tuning {
  std::string variant;
  int vec = 0;
  Index block = 0;
  int streams =
      1;  ///< places in its chunk that a CPU thread works on by turns, for more misses in flight

  bool operator==(const Tuning&) const = default;
};

/// How the repeats of a replay are dealt out: `chunk` at a time, to each worker in turn. A dense
/// target is kept once for every `sharers` workers, `pitch` elements apart.
struct Split {
  Index workers = 1;
  Index chunk = 1;
  Index sharers = 1;
  Index pitch = 0;

  /// Copies of a dense target that `count` repeats reach.
  Index copies(Index count) const;
};

/// The arrays of a gather or scatter, in the order in which they are given banks.
enum Array : std::size_t {
  kSource,
  kTarget,
  kGather,
  kScatter,
  kInner,
  kGatherBases,
  kScatterBases
};

/// An array kernel has its outputs first, then its inputs. Throws Skip if the size overflows.
Layout layout_of(const Job& job, const Split& widest);

/// The job's row in kForms. Adds are atomic only where two accesses meet in a cell.
std::size_t form_of(const Job& job);

/// `vec`'s place in kVecs; 0 stands for 1.
std::size_t vec_number(int vec);

/// Element p of a source holds p + 1, or p mod this + 1 if it is not 0: sums must stay exact.
Index source_period(const Job& job);

}  // namespace spatter
