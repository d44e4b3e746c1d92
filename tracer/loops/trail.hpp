#pragma once

#include <map>
#include <optional>
#include <vector>

#include "tracer/log/places.hpp"
#include "tracer/loops/dependences.hpp"
#include "tracer/loops/in_parallel.hpp"
#include "tracer/loops/steps.hpp"
#include "tracer/loops/sweep.hpp"

namespace spatter::tracer {

/// Neighbouring bytes that a site touches in one iteration of its loop.
struct Visit {
  /// Sorts the iterations as one thread would run them. Sites that follow one index stream agree
  /// on it.
  Word order;
  std::int64_t offset;  ///< from the trail's origin
  std::uint32_t bytes, accesses;
  std::uint32_t thread : 31;
  bool strays : 1;  ///< its index did not give its address in the thread's array
  /// The low bits of the address at which the marker, if one was asked for, is accessed next.
  std::uint32_t mark;
};
/// Visit::mark where the marker's log has stopped, or there is none.
inline constexpr std::uint32_t kUnmarked = ~std::uint32_t{0};

/// What is known of a site's first sweep.
struct Trail {
  const Site* site = nullptr;
  Place place;
  std::optional<Indexing> indexing;
  Word origin = 0;  ///< the address of index 0; without a list, the lowest address
  Word pitch = 0;   ///< the bytes from one index to the next
  Span member;      ///< the bytes that it touches within a pitch
  Span addresses, list_addresses;
  std::map<Word, std::vector<Word>> times;  ///< by thread: when its first iterations were
  Word digest = 0;                          ///< of the offsets
  std::map<Word, Word> starts;  ///< by thread: the time before which its accesses are left out
  std::map<Word, Word> held;    ///< by thread: its accesses in the sweep
  Word visits = 0, accesses = 0;
  Word likeness = 0;   ///< equal for trails that differ only in their origin
  bool stays = false;  ///< at one address, for two visits in a row
  bool ascends = false;
  bool is_strided = false;
  bool is_whole = true;  ///< or else a sample
  /// The iterations, as Visit::order, at which a thread went on to another array within the sweep.
  std::vector<Word> moves;

  /// When the first `most` iterations of that log's thread began.
  std::vector<Word> early_times(const Log& log, Word most) const;
  /// Whether their accesses take turns.
  bool shares_loop_with(const Trail& other) const;
};

/// Follows sites through their first sweep. Visits are many, so they are made again when needed.
/// Threads may share it.
class Tracker {
 public:
  explicit Tracker(Word most_indices) : most_indices_(most_indices) {}

  /// Sites of one `likeness`, such as the members of a structure, are followed only once.
  Trail trail_of(const Site& site, std::optional<Indexing> indexing, Word likeness);
  /// In order. `marker` is another site of the loop, or null.
  std::vector<Visit> visits_of(const Trail& trail, const Site* marker = nullptr);
  Word most_indices() const { return most_indices_; }

 private:
  const Sweep& sweep_of(const Site& site, bool as_list);
  std::map<Word, Word> starts_of_largest_array(const Trail& trail);
  class Marks;
  Trail new_trail(const Site& site, std::optional<Indexing> indexing);
  std::vector<Visit> follow(Trail& trail, const Site* marker = nullptr);
  void follow_list(Trail& trail, const Log& log, Marks marks, std::vector<Visit>& visits);
  void follow_addresses(Trail& trail, const Log& log, Marks marks, std::vector<Visit>& visits);

  Word most_indices_;
  Memo<std::pair<const Site*, bool>, Sweep> sweeps_;
  Memo<Word, Trail> by_likeness_;
};

}  // namespace spatter::tracer
