#pragma once

#include "harness/explain/subject.hpp"

namespace spatter::explain {

/// What the ways to use other cores need, where the row as given was taken to have one thread.
inline constexpr std::string_view kSerialLoop = "a loop that is serial today";

/// The row as given, with one change or several.
struct Changed {
  Case c;
  std::string what;                    ///< a few words for the table
  std::optional<double> seconds = {};  ///< that a reordering took
  bool is_same = false;                ///< the accesses were in that order already
  bool is_combined = false;
  std::string_view needs = {};  ///< as in Finding

  const std::string& name() const { return c.change->name; }
};

/// One for each change that applies. `step` is told of each before it is made.
std::vector<Changed> single_changes(const Subject& subject,
                                    const std::function<void(std::string_view)>& step);

/// `winners` are single changes that need nothing, the best first. Nothing if they come to one
/// change.
std::optional<Changed> combined_change(const Subject& subject,
                                       const std::vector<const Changed*>& winners);

/// The rows that show how much of a change's gain comes from its prefetches, and not from its
/// unrolled loop. Empty if it adds no prefetches.
std::vector<Case> controls_of(const Subject& subject, const Case& changed);

/// The row as given with other lists, under a name of its own.
Case with_lists(const Subject& subject, std::string name, Pattern lists);

}  // namespace spatter::explain
