#pragma once

#include <string>
#include <vector>

#include "tracer/log/trace.hpp"

namespace spatter::tracer {

/// The user's own line that a site belongs to.
struct Place {
  std::string file;  ///< without debug lines: the program's file and an offset
  int line = 0;      ///< 0 without debug lines
  std::string function;
  bool is_fortran = false;
  bool is_library_call = false;  ///< the access itself is in a header, such as <algorithm>

  /// "app.c:41"
  std::string text() const;
  bool operator==(const Place&) const = default;
};

/// One for each of the module's sites.
std::vector<Place> places_of(const Module& module);

}  // namespace spatter::tracer
