#pragma once

#include <string>
#include <vector>

#include "tracer/log/places.hpp"
#include "tracer/loops/arrays.hpp"

namespace spatter::tracer {

enum class Motion { kIrregular, kStrided, kContiguous };

/// A site that moves through an array. The read and the write of an update are one.
struct Access {
  const Site* site;
  Place place;
  Kind kind;
  Motion motion;
};

/// The reads, the writes or the updates of one array that is not walked contiguously.
struct Side {
  Array array;
  Kind kind;
  Place place;  ///< its first line
  Word accesses;
  Rows shape;  ///< without the indices
  Word length, highest, digest;
  Word bag;  ///< rows that are added into one; 0 if they are not summed
};

/// Shell patterns. An empty list chooses everything.
struct Choice {
  std::vector<std::string> functions, files;
};

/// From the sites of one module to its arrays.
class Analysis {
 public:
  Analysis(const Module& module, const Choice& choice, Tracker& tracker);
  Analysis(const Analysis&) = delete;
  Analysis& operator=(const Analysis&) = delete;

  std::vector<Access> accesses;  ///< of the chosen sites
  std::vector<Side> sides;
  bool has_chosen_sites = false;

 private:
  void join_updates(const std::vector<Span>& spans, Dependences& dependences);
  void add_sides(const Array& array, Tracker& tracker);
  void find_bag(Side& side) const;
  Access& access_of(const Site* site);
  bool is_peeled(const Access& access, const std::vector<Steps>& steps) const;

  const Module& module_;
  std::vector<Trail> trails_;
};

}  // namespace spatter::tracer
