#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tracer/loops/loops.hpp"
#include "tracer/native/samples.hpp"

namespace spatter::tracer {

/// Where the time of a program's usual build went.
struct Timing {
  double seconds = 0;  ///< of the wall clock
  Word samples = 0;
  double in_loops = 0;
  double idle = 0;  ///< in which no thread worked
  /// The library in which it spent most time outside the traced code, and that time.
  std::string library;
  double in_library = 0;
};

/// Gives each loop and entry its `seconds`. The two builds are matched by their source lines.
/// `sites` are all that were traced. Nothing if no sample lies in one of their files.
std::optional<Timing> share_out(const NativeRun& run, int rank,
                                const std::vector<const Facts*>& sites, std::vector<Loop>& loops);

/// The message for when share_out() gives nothing.
std::string why_not_shared_out(const NativeRun& run, int rank);

}  // namespace spatter::tracer
