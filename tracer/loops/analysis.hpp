#pragma once

#include <string>
#include <vector>

#include "tracer/log/places.hpp"
#include "tracer/loops/arrays.hpp"

namespace spatter::tracer {

enum class Motion { kIrregular, kStrided, kContiguous };

/// What is known of every site, chosen or not.
struct Facts {
  const Site* site;
  Origin origin;
  Survey survey;
  bool is_local;   ///< it stays within a few KiB of the stack
  bool is_scalar;  ///< it stays on one cache line, or hardly ever moves
};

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
  Rows shape;
};

/// Shell patterns. An empty list chooses everything.
struct Choice {
  std::vector<std::string> functions, files;
};

/// The accesses to arrays that were not looked at.
struct LeftOut {
  Word local = 0;     ///< to small arrays on the stack
  Word skipped = 0;   ///< before the trace began
  Word unchosen = 0;  ///< outside the functions and files chosen
  Word rare = 0;      ///< of sites that hardly ran
  Word seldom = 0;    ///< irregular, but each among hundreds of others
};

/// From the sites of one module to its arrays.
class Analysis {
 public:
  Analysis(const Module& module, const Choice& choice, Tracker& tracker);
  Analysis(const Analysis&) = delete;
  Analysis& operator=(const Analysis&) = delete;

  const Facts& facts_of(const Site* site) const { return facts[site - facts[0].site]; }

  std::vector<Facts> facts;            ///< in the order of the module's sites
  std::vector<Access> accesses;        ///< of the chosen sites
  std::set<const Site*> written_back;  ///< the reads of updates, which are not in `accesses`
  LeftOut left_out;
  std::vector<Side> sides;
  bool has_chosen_sites = false;

 private:
  const Steps& steps_of(const Site* site) const { return facts_of(site).survey.steps; }
  std::vector<const Site*> choose_accesses(const Choice& choice);
  bool is_chance(const Site& site, const Indexing& indexing) const;
  void follow_jumping_sites(const std::vector<const Site*>& lists, Dependences& dependences,
                            Tracker& tracker);
  void join_updates(Dependences& dependences);
  const Rows& rows_of(const Array& array, Tracker& tracker);
  /// Also sets the motion of its accesses.
  std::vector<Side> sides_of(const Array& array, Tracker& tracker);
  Access& access_of(const Site* site);
  bool is_peeled(const Access& access) const;

  std::vector<Trail> trails_;
  Memo<Word, Rows> rows_;  ///< by likeness
};

}  // namespace spatter::tracer
