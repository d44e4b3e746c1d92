#pragma once

#include <string>
#include <vector>

#include "tracer/log/frames.hpp"
#include "tracer/log/trace.hpp"

namespace spatter::tracer {

/// The user's own line that a site belongs to.
struct Place {
  std::string file;  ///< without debug lines: the program's file and an offset
  int line = 0;      ///< 0 without debug lines
  std::string function;
  bool is_fortran = false;
  bool is_library_call = false;  ///< the access itself is in a library, such as <algorithm>

  /// "app.c:41"
  std::string text() const;
  bool operator==(const Place&) const = default;
};

/// Where a site is in the source.
struct Origin {
  Place place;
  Chain chain;  ///< of its instruction
  /// `chain`, and those of its callers as far as the one that holds `place`.
  Chain frames;
};

/// One for each of the module's sites.
std::vector<Origin> origins_of(const Module& module);

}  // namespace spatter::tracer
