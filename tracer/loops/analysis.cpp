#include "tracer/loops/analysis.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <utility>

#include "patterns/shape.hpp"

namespace spatter::tracer {
namespace {

// Sites are compared in pairs, so only the busiest are looked at.
constexpr std::size_t kMostSites = 4000;
constexpr Word kFewestAccesses = 8;
// A growing vector's moves, and the like, make no pattern.
constexpr Word kFewestWithoutList = 64;
// Longer copies, and stretches of more elements, are contiguous wherever they begin.
constexpr Word kLongestCopy = 65536;

bool is_chosen(const Place& place, const Choice& choice) {
  const auto names_function = [&](const std::string& pattern) {
    return fnmatch(pattern.c_str(), place.function.c_str(), place.is_fortran ? FNM_CASEFOLD : 0) ==
           0;
  };
  const auto names_file = [&](const std::string& pattern) {
    const std::string tail = pattern.substr(pattern.starts_with("./") ? 2 : 0);
    return fnmatch((tail.starts_with('/') ? "/" + tail : "*/" + tail).c_str(),
                   ("/" + place.file).c_str(), 0) == 0;
  };
  return (choice.functions.empty() || std::ranges::any_of(choice.functions, names_function)) &&
         (choice.files.empty() || std::ranges::any_of(choice.files, names_file));
}

}  // namespace

Analysis::Analysis(const Module& module, const Choice& choice, Tracker& tracker) : module_(module) {
  const std::vector<Place> places = places_of(module);
  std::vector<Steps> steps;
  std::vector<Span> spans;
  std::vector<const Site*> lists;
  for (std::size_t i = 0; i < places.size(); ++i) {
    const Site& site = module.sites[i];
    const bool chosen = is_chosen(places[i], choice);
    has_chosen_sites |= chosen;
    steps.push_back(steps_of(site));
    spans.push_back(steps[i].span());
    if (steps[i].is_scalar() && site.size <= 64) continue;
    if (may_be_list(site)) lists.push_back(&site);
    if (chosen && site.count >= kFewestAccesses)
      accesses.push_back({&site, places[i], site.kind, Motion::kContiguous});
  }
  std::ranges::stable_sort(accesses, std::greater(), [](const Access& a) { return a.site->count; });
  if (accesses.size() > kMostSites) accesses.erase(accesses.begin() + kMostSites, accesses.end());
  std::ranges::stable_sort(accesses, {},
                           [](const Access& a) { return Dependences::start(*a.site); });
  Dependences dependences(module.began_midway);
  join_updates(spans, dependences);

  const auto steps_at = [&](const Site* site) { return steps[site - module.sites.data()]; };
  std::vector<const Site*> jumping;
  for (const Access& access : accesses) {
    const Site* site = access.site;
    if (!site->size_varies && site->size <= kLongestCopy &&
        !steps_at(site).only_slides(kLargestWidth))
      jumping.push_back(site);
  }
  const auto indexings = dependences.indexings_of(jumping, lists);
  std::set<const Site*> strays;
  for (std::size_t i = 0; i < jumping.size(); ++i) {
    const Site& site = *jumping[i];
    auto indexing = indexings[i];
    // In a regular list, one column's values happen to give the next column's addresses.
    if (indexing && steps_at(&site).is_strided() &&
        steps_at(&site).span().meets(steps_at(indexing->list).span())) {
      indexing.reset();
    }
    if (steps_at(&site).is_contiguous() && !(indexing && indexing->is_evident)) continue;
    if (indexing || (site.count >= kFewestWithoutList && !is_peeled(access_of(&site), steps))) {
      trails_.push_back(tracker.trail_of(site, indexing));
      trails_.back().place = places[&site - module.sites.data()];
    } else {
      strays.insert(&site);
    }
  }
  std::erase_if(accesses, [&](const Access& access) { return strays.contains(access.site); });
  drop_contiguous_branches(trails_, tracker);
  for (const Array& array : arrays_of(trails_)) add_sides(array, tracker);
  for (Side& side : sides) find_bag(side);
}

// An embedding bag: the gather's line adds each row into a dense row, which it stays on for a
// while.
void Analysis::find_bag(Side& side) const {
  if (side.kind != Kind::kRead || side.shape.width == 1) return;
  const auto sum = std::ranges::find_if(accesses, [&](const Access& access) {
    return access.kind == Kind::kUpdate && access.motion == Motion::kContiguous &&
           access.place.file == side.place.file && access.place.line == side.place.line &&
           access.site->size == side.shape.element_bytes && access.site->count == side.accesses;
  });
  if (sum == accesses.end()) return;
  const Word row_bytes = side.shape.width * side.shape.element_bytes;
  Cursor cursor(sum->site->longest_log());
  Word highest = 0, additions = 0, elements = 0;
  for (; additions < side.length * side.shape.width && cursor.next() &&
         cursor.address + row_bytes > highest;
       ++additions) {
    if (cursor.address > highest) highest = cursor.address, ++elements;
  }
  if (elements < side.shape.width || additions < 2 * elements) return;
  side.bag = std::min<Word>((additions + elements / 2) / elements, kLargestBag);
  if (additions % elements != 0)
    side.shape.notes.insert("its bags differ in size; this is their mean");
}

// A read that is only sometimes written back stays a read as well.
void Analysis::join_updates(const std::vector<Span>& spans, Dependences& dependences) {
  const auto span_of = [&](const Access& access) {
    return spans[access.site - module_.sites.data()];
  };
  std::map<const Site*, Word> written_back;
  for (Access& write : accesses) {
    if (write.kind == Kind::kRead) continue;
    for (const Access& read : accesses) {
      if (read.kind != Kind::kRead || !span_of(write).meets(span_of(read)) ||
          !dependences.writes_back(*write.site, *read.site)) {
        continue;
      }
      write.kind = Kind::kUpdate;
      written_back[read.site] += write.site->count;
    }
  }
  std::erase_if(accesses, [&](const Access& read) {
    return written_back[read.site] * 10 >= read.site->count * 9;
  });
}

// The first iteration of each chunk of a contiguous loop, which the compiler has split off.
bool Analysis::is_peeled(const Access& access, const std::vector<Steps>& steps) const {
  const auto steps_at = [&](const Access& a) { return steps[a.site - module_.sites.data()]; };
  return std::ranges::any_of(accesses, [&](const Access& rest) {
    return rest.site->count >= 8 * access.site->count && rest.site->size == access.site->size &&
           rest.kind == access.kind && rest.place == access.place &&
           steps_at(rest).is_contiguous() && steps_at(rest).span().meets(steps_at(access).span());
  });
}

Access& Analysis::access_of(const Site* site) {
  return *std::ranges::find(accesses, site, &Access::site);
}

void Analysis::add_sides(const Array& array, Tracker& tracker) {
  const bool is_fortran = array[0]->place.is_fortran;
  // All kinds together: a loop over structures may read some members and write the others.
  const Rows all = rows_of(array, is_fortran, tracker);
  if (all.is_contiguous) return;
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
    side.shape = side.array.size() == array.size() ? all : rows_of(side.array, is_fortran, tracker);
    for (const Word index : std::exchange(side.shape.indices, {})) {
      ++side.length;
      side.highest = std::max(side.highest, index);
      side.digest = mixed(side.digest, index);
    }
    if (side.length >= kFewestAccesses) sides.push_back(std::move(side));
  }
}

}  // namespace spatter::tracer
