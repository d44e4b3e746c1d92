#pragma once

#include <map>
#include <optional>
#include <vector>

#include "tracer/log/places.hpp"
#include "tracer/loops/dependences.hpp"
#include "tracer/loops/steps.hpp"
#include "tracer/loops/sweep.hpp"

namespace spatter::tracer {

/// Neighbouring bytes that a site touches in one iteration of its loop.
struct Visit {
  /// Sorts the iterations as one thread would run them. Sites that follow one index stream agree
  /// on it.
  Word order;
  std::int64_t offset;  ///< from the trail's origin
  std::uint32_t bytes;
  std::uint32_t thread;
};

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
  Word visits = 0;
  bool stays = false;  ///< at one address, for two visits in a row
  bool ascends = false;
  bool is_strided = false;
  bool is_whole = true;  ///< or else a sample
  /// The iterations, as Visit::order, at which a thread went on to another array within the sweep.
  std::vector<Word> moves;

  /// Whether their accesses take turns.
  bool shares_loop_with(const Trail& other) const;
};

/// Follows sites through their first sweep. Visits are many, so they are made again when needed.
class Tracker {
 public:
  explicit Tracker(Word most_indices) : most_indices_(most_indices) {}

  Trail trail_of(const Site& site, std::optional<Indexing> indexing);
  /// In order.
  std::vector<Visit> visits_of(const Trail& trail);
  Word most_indices() const { return most_indices_; }

 private:
  const Sweep& sweep_of(const Site& site, bool as_list);
  std::map<Word, Word> starts_of_largest_array(const Trail& trail);
  std::vector<Visit> follow(Trail& trail);
  void follow_list(Trail& trail, const Log& log, std::vector<Visit>& visits);
  void follow_addresses(Trail& trail, const Log& log, std::vector<Visit>& visits);

  Word most_indices_;
  std::map<std::pair<const Site*, bool>, Sweep> sweeps_;
};

constexpr Word mixed(Word digest, Word value) {
  return (std::rotl(digest, 23) ^ value) * 0x9E37'79B9'7F4A'7C15 + 1;
}

}  // namespace spatter::tracer
