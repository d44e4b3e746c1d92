#include "tracer/loops/analysis.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <utility>

#include "patterns/shape.hpp"
#include "tracer/loops/chains.hpp"

namespace spatter::tracer {
namespace {

// Sites are compared in pairs, so only the busiest are looked at.
constexpr std::size_t kMostSites = 4000;
constexpr Word kFewestAccesses = 8;
// A growing vector's moves, and the like, make no pattern.
constexpr Word kFewestWithoutList = 64;
// Longer copies, and stretches of more elements, are contiguous wherever they begin.
constexpr Word kLongestCopy = 65536;

constexpr Word kLargestLocal = 4096;

bool is_chosen(const Origin& origin, const Choice& choice) {
  const auto any_frame = [&](const std::vector<std::string>& patterns, const auto& matches) {
    return patterns.empty() || std::ranges::any_of(patterns, [&](const std::string& pattern) {
             return std::ranges::any_of(
                 origin.frames, [&](const Frame& frame) { return matches(pattern, frame); });
           });
  };
  const auto names_function = [](const std::string& pattern, const Frame& frame) {
    return fnmatch(pattern.c_str(), frame.function.c_str(), frame.is_fortran ? FNM_CASEFOLD : 0) ==
           0;
  };
  const auto names_file = [](const std::string& pattern, const Frame& frame) {
    const std::string tail = pattern.substr(pattern.starts_with("./") ? 2 : 0);
    return fnmatch((tail.starts_with('/') ? "/" + tail : "*/" + tail).c_str(),
                   ("/" + frame.file).c_str(), 0) == 0;
  };
  return any_frame(choice.functions, names_function) && any_frame(choice.files, names_file);
}

bool is_local(const Site& site) {
  return site.is_on_stack && std::ranges::all_of(site.logs, [](const Log& log) {
           return log.record.highest - log.record.lowest < kLargestLocal;
         });
}

std::vector<Facts> facts_of_sites(const Module& module) {
  std::vector<Origin> origins = origins_of(module);
  const std::vector<Survey> surveys = in_parallel(module.sites, survey_of);
  std::vector<Facts> facts;
  for (std::size_t i = 0; i < origins.size(); ++i) {
    const Site& site = module.sites[i];
    const Survey& survey = surveys[i];
    facts.push_back({&site, std::move(origins[i]), survey, is_local(site),
                     survey.steps.is_scalar() && site.size <= kLineBytes});
  }
  return facts;
}

}  // namespace

Analysis::Analysis(const Module& module, const Choice& choice, Tracker& tracker)
    : facts(facts_of_sites(module)) {
  left_out.skipped = module.skipped;
  const std::vector<const Site*> lists = choose_accesses(choice);
  Dependences dependences(module.skipped != 0);
  join_updates(dependences);
  follow_jumping_sites(lists, dependences, tracker);
  drop_contiguous_branches(trails_, tracker);
  const auto sides_of_array = [&](const Array& array) { return sides_of(array, tracker); };
  for (std::vector<Side>& own : in_parallel(arrays_of(trails_), sides_of_array))
    std::ranges::move(own, std::back_inserter(sides));
}

// Returns the sites that may be index lists.
std::vector<const Site*> Analysis::choose_accesses(const Choice& choice) {
  std::vector<const Site*> lists;
  for (const Facts& known : facts) {
    const Site& site = *known.site;
    const bool chosen = is_chosen(known.origin, choice);
    has_chosen_sites |= chosen;
    if (known.is_scalar) continue;
    if (!known.is_local && may_be_list(site)) lists.push_back(&site);
    if (!chosen) {
      left_out.unchosen += site.count;
    } else if (known.is_local) {
      left_out.local += site.count;
    } else if (site.count < kFewestAccesses) {
      left_out.rare += site.count;
    } else {
      accesses.push_back({&site, known.origin.place, site.kind, Motion::kContiguous});
    }
  }
  std::ranges::stable_sort(accesses, std::greater(), [](const Access& a) { return a.site->count; });
  for (; accesses.size() > kMostSites; accesses.pop_back())
    left_out.rare += accesses.back().site->count;
  std::ranges::stable_sort(accesses, {},
                           [](const Access& a) { return Dependences::start(*a.site); });
  return lists;
}

// Values that give a site's addresses, and still are not its index list.
bool Analysis::is_chance(const Site& site, const Indexing& indexing) const {
  const Steps &own = steps_of(&site), &list = steps_of(indexing.list);
  // In a regular list, one column's values happen to give the next column's addresses.
  if (own.is_strided() && own.span().meets(list.span())) return true;
  // A task's number gives its part of a contiguous loop.
  if (own.is_contiguous()) return indexing.pitch >= 32 * site.size && !list.is_contiguous();
  // A list gives only the start of each walk.
  return site.count >= 2 * indexing.list->count && chain_length(site, indexing.pitch, {&site});
}

void Analysis::follow_jumping_sites(const std::vector<const Site*>& lists, Dependences& dependences,
                                    Tracker& tracker) {
  std::vector<const Site*> jumping;
  for (const Access& access : accesses) {
    const Site* site = access.site;
    if (!site->size_varies && site->size <= kLongestCopy &&
        !steps_of(site).only_slides(kLargestWidth))
      jumping.push_back(site);
  }
  const auto indexings = dependences.indexings_of(jumping, lists);
  std::set<const Site*> strays;
  std::vector<std::pair<const Site*, std::optional<Indexing>>> followed;
  for (std::size_t i = 0; i < jumping.size(); ++i) {
    const Site* site = jumping[i];
    auto indexing = indexings[i];
    if (indexing && is_chance(*site, *indexing)) indexing.reset();
    if (steps_of(site).is_contiguous() && !(indexing && indexing->is_evident)) continue;
    if (!indexing && (site->count < kFewestWithoutList || is_peeled(access_of(site)))) {
      strays.insert(site);
      left_out.rare += site->count;
      continue;
    }
    followed.emplace_back(site, indexing);
  }
  trails_ = in_parallel(followed, [&](const auto& each) {
    const auto& [site, indexing] = each;
    Word likeness = facts_of(site).survey.likeness;
    if (indexing) {
      const Survey& list = facts_of(indexing->list).survey;
      likeness =
          mixed(mixed(mixed(likeness, indexing->pitch), list.likeness), list.steps.span().low);
    }
    Trail trail = tracker.trail_of(*site, indexing, likeness);
    trail.place = facts_of(site).origin.place;
    return trail;
  });
  std::erase_if(accesses, [&](const Access& access) { return strays.contains(access.site); });
}

// A read that is only sometimes written back stays a read as well.
void Analysis::join_updates(Dependences& dependences) {
  const auto span_of = [&](const Access& access) { return steps_of(access.site).span(); };
  std::map<const Site*, Word> stores;
  for (Access& write : accesses) {
    if (write.kind == Kind::kRead) continue;
    for (const Access& read : accesses) {
      if (read.kind != Kind::kRead || !span_of(write).meets(span_of(read)) ||
          !dependences.writes_back(*write.site, *read.site)) {
        continue;
      }
      write.kind = Kind::kUpdate;
      stores[read.site] += write.site->count;
    }
  }
  for (const auto& [read, count] : stores) {
    if (count * 10 >= read->count * 9) written_back.insert(read);
  }
  std::erase_if(accesses, [&](const Access& read) { return written_back.contains(read.site); });
}

// The first iteration of each chunk of a contiguous loop, which the compiler has split off.
bool Analysis::is_peeled(const Access& access) const {
  return std::ranges::any_of(accesses, [&](const Access& rest) {
    return rest.site->count >= 8 * access.site->count && rest.site->size == access.site->size &&
           rest.kind == access.kind && rest.place == access.place &&
           steps_of(rest.site).is_contiguous() &&
           steps_of(rest.site).span().meets(steps_of(access.site).span());
  });
}

Access& Analysis::access_of(const Site* site) {
  return *std::ranges::find(accesses, site, &Access::site);
}

const Rows& Analysis::rows_of(const Array& array, Tracker& tracker) {
  return rows_.of(likeness_of(array),
                  [&] { return indices_of(array, tracker, tracker.most_indices()).rows; });
}

std::vector<Side> Analysis::sides_of(const Array& array, Tracker& tracker) {
  std::vector<Side> found;
  // All kinds together: a loop over structures may read some members and write the others.
  const Rows& all = rows_of(array, tracker);
  if (all.is_contiguous) return found;
  for (const Trail* trail : array)
    access_of(trail->site).motion = all.is_strided ? Motion::kStrided : Motion::kIrregular;

  for (const Kind kind : {Kind::kRead, Kind::kWrite, Kind::kUpdate}) {
    Side side{};
    for (const Trail* trail : array) {
      const Access& access = access_of(trail->site);
      if (access.kind != kind) continue;
      if (side.array.empty() ||
          (access.place.file == side.place.file && access.place.line < side.place.line)) {
        side.place = access.place;
      }
      side.array.push_back(trail);
      side.accesses += trail->site->count;
    }
    if (side.array.empty()) continue;
    side.kind = kind;
    side.shape = rows_of(side.array, tracker);
    if (side.shape.length >= kFewestAccesses) found.push_back(std::move(side));
  }
  return found;
}

}  // namespace spatter::tracer
