#include "harness/explain/changes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <chrono>

namespace spatter::explain {
namespace {

// A changed case while it is being made.
struct Draft {
  Draft(const Subject& subject, std::string name)
      : c(subject.given), change{std::move(name), subject.given.name()} {
    if (subject.plan.compressed) change.lists = subject.pattern();
  }

  template <class Reorder>
  void reorder(const Reorder& make) {
    const auto start = std::chrono::steady_clock::now();
    change.lists = make().pattern;
    seconds = seconds.value_or(0) +
              std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

  void set_layout(Index width, Index fields) {
    c.set("width", std::to_string(width));
    c.set("fields", std::to_string(fields));
  }

  Changed finish(std::string what) {
    c.change = std::make_shared<const Change>(change);
    return {c, std::move(what), seconds};
  }

  Case c;
  Change change;
  std::optional<double> seconds;
};

using Needs = std::string_view;

struct Kind {
  std::string_view name;
  bool (*applies)(const Subject&);
  /// Returns the words for the table.
  std::string (*make)(const Subject&, Draft&);
  Needs (*needs)(const Subject&) = [](const Subject&) { return Needs(); };
  bool shares_buffers = false;
  bool shares_adds = false;  // it says how threads do
};

const Shape& shape_of(const Subject& s) { return s.pattern().shape; }

std::string sort(const Subject& s, Draft& draft) {
  draft.reorder([&] { return s.accesses.sorted(); });
  return fmt::format("{}{}",
                     s.accesses.is_graph         ? "whole pairs, by target"
                     : s.accesses.long_sums      ? "the terms of each sum, by index"
                     : s.accesses.rows.is_flat() ? "by index"
                                                 : "whole rows, by least index",
                     s.pattern().count > 1 ? ", within a repeat" : "");
}

std::string renumber(const Subject& s, Draft& draft) {
  draft.reorder([&] { return s.accesses.renumbered(); });
  return s.accesses.is_mesh ? "reverse Cuthill-McKee, then sort" : "in order of first use";
}

std::string aos(const Subject& s, Draft& draft) {
  draft.set_layout(shape_of(s).width * shape_of(s).fields, 1);
  return fmt::format("one array of structures for the {} arrays", shape_of(s).fields);
}

std::string soa(const Subject& s, Draft& draft) {
  draft.set_layout(1, shape_of(s).width);
  return fmt::format("an array for each of the {} members", shape_of(s).width);
}

std::string set(Draft& draft, std::string_view key, std::string_view value, const char* what) {
  draft.c.set(key, value);
  return what;
}

std::string pad(const Subject& /*s*/, Draft& draft) {
  draft.c.allocator = &*std::ranges::find(all_allocators(), "padded", &Allocator::name);
  return "arrays start in different cache sets";
}

// A loop that was taken to be serial gets every thread.
std::string share_adds(Draft& draft, std::string_view way, const char* what) {
  if (draft.c.is_assumed_serial) draft.c.unset("threads");
  return set(draft, "adds", way, what);
}

// Owned adds have no atomics to be rid of.
bool could_add(const Subject& s, Adds way) {
  if (s.given.is_assumed_serial) return s.device.threads > 1;
  return s.given.backend_kind().can.set_threads && s.workers() > 1 && s.plan.job.several_writers &&
         s.given.kernel->effect == Effect::kAdds && s.given.adds() != Adds::kOwned &&
         way != Adds::kAtomic && way != s.given.adds();
}

bool is_computed(const Subject& s) { return origin_of(s.given).is_computed; }

// A trace has the size of an element but not its type, and not the rest of the loop.
bool is_traced(const Subject& s) { return origin_of(s.given).source.has_value(); }

Needs reordering_needs(const Subject& s) {
  return is_computed(s) ? "indices that can be computed first, and then reordered" : "";
}

// The start of a list does not show how often the program goes through all of it.
Needs sorting_needs(const Subject& s) {
  if (is_computed(s) || !origin_of(s.given).is_sample) return reordering_needs(s);
  return "many passes over the whole list, of which this is a sample (see --max-indices)";
}

// Renumbering packs the elements that a sample reaches, which the whole list may not allow.
Needs renumbering_needs(const Subject& s) {
  if (is_computed(s) || !origin_of(s.given).is_sample) return reordering_needs(s);
  return "a whole list that reaches few more elements than this sample (see --max-indices)";
}

Needs prefetch_needs(const Subject& s) {
  return is_computed(s) ? "indices that can be computed well before their use" : "";
}

Needs f32_needs(const Subject& s) {
  return is_traced(s) ? "values that are reals, and can do with single precision" : "";
}

Needs sharing_needs(const Subject& s) { return s.given.is_assumed_serial ? kSerialLoop : ""; }

Needs owned_needs(const Subject& s) {
  if (s.given.is_assumed_serial) return kSerialLoop;
  return is_traced(s) || is_computed(s) ? "iterations that can be dealt out by target beforehand"
                                        : "";
}

bool could_prefetch(const Subject& s) {
  return s.device.is_host && s.given.text("impl") == kPlain && !is_chain(s.given) &&
         std::ranges::count(s.given.backend_kind().variants, "prefetch") > 0;
}

// It goes by the indices as given, which may be far larger than those that fit the memory.
bool could_narrow(const Subject& s) {
  if (is_computed(s) || is_chain(s.given)) return false;
  const Pattern given = s.given.pattern();
  const auto fits = [](const std::optional<Side>& side) {
    return !side || (side->indices.lowest() >= INT32_MIN && side->indices.highest() <= INT32_MAX);
  };
  return shape_of(s).index_bytes == 8 && fits(given.gather) && fits(given.scatter);
}

// clang-format off
constexpr auto kKinds = std::to_array<Kind>({
    {"sort", [](const Subject& s) { return !is_chain(s.given); }, sort, sorting_needs},
    {"renumber", [](const Subject& s) { return !is_chain(s.given) && can_renumber(s.pattern()); },
     renumber, renumbering_needs},
    {"aos", [](const Subject& s) {
       return shape_of(s).fields > 1 && shape_of(s).width * shape_of(s).fields <= kLargestWidth; },
     aos},
    {"soa", [](const Subject& s) {
       return shape_of(s).fields == 1 && shape_of(s).width > 1 && shape_of(s).width <= kMostFields; },
     soa},
    {"f32", [](const Subject& s) { return shape_of(s).element_bytes == 8 && s.given.kernel->has_source; },
     [](const Subject&, Draft& d) { return set(d, "type", "f32", "floats for doubles"); }, f32_needs},
    {"i32", could_narrow,
     [](const Subject&, Draft& d) { return set(d, "index", "i32", "32-bit indices"); }},
    {"huge-pages", [](const Subject& s) { return s.device.is_host && s.given.pages() == Pages::kBase; },
     [](const Subject&, Draft& d) { return set(d, "pages", "huge", "madvise(MADV_HUGEPAGE)"); }},
    {.name = "prefetch", .applies = could_prefetch,
     .make = [](const Subject&, Draft& d) { return set(d, "impl", "prefetch", "prefetches"); },
     .needs = prefetch_needs, .shares_buffers = true},
    {.name = "padded", .applies = [](const Subject& s) { return s.given.allocator == &default_allocator(); },
     .make = pad, .shares_buffers = true},
    {.name = "atomic", .applies = [](const Subject& s) { return could_add(s, Adds::kAtomic); },
     .make = [](const Subject&, Draft& d) { return share_adds(d, "atomic", "atomic adds"); },
     .needs = sharing_needs, .shares_adds = true},
    {.name = "owned", .applies = [](const Subject& s) { return could_add(s, Adds::kOwned); },
     .make = [](const Subject&, Draft& d) {
       return share_adds(d, "owned", "each thread gets the adds to its part of the target"); },
     .needs = owned_needs, .shares_adds = true},
    {.name = "private", .applies = [](const Subject& s) { return could_add(s, Adds::kPrivate); },
     .make = [](const Subject&, Draft& d) {
       return share_adds(d, "private", "a target for each thread, and their sum"); },
     .needs = sharing_needs, .shares_adds = true},
});
// clang-format on

bool has_same_lists(const Pattern& a, const Pattern& b) {
  const auto are_same = [](const std::optional<Side>& x, const std::optional<Side>& y) {
    return !x || (std::ranges::equal(x->indices.values(), y->indices.values()) &&
                  std::ranges::equal(x->inner.values(), y->inner.values()));
  };
  return are_same(a.gather, b.gather) && are_same(a.scatter, b.scatter);
}

}  // namespace

std::vector<Changed> single_changes(const Subject& subject,
                                    const std::function<void(std::string_view)>& step) {
  std::vector<Changed> changes;
  for (const Kind& kind : kKinds) {
    if (!kind.applies(subject)) continue;
    step(kind.name);
    Draft draft(subject, std::string(kind.name));
    std::string what = kind.make(subject, draft);
    const bool is_same = draft.seconds && has_same_lists(*draft.change.lists, subject.pattern());
    draft.change.shares_buffers = kind.shares_buffers || is_same;
    changes.push_back(draft.finish(std::move(what)));
    changes.back().is_same = is_same;
    changes.back().needs = kind.needs(subject);
  }
  return changes;
}

// A mesh's renumbering ends with a sort, so only the better of the two is taken. A flat list is
// sorted, and then renumbered.
std::optional<Changed> combined_change(const Subject& subject,
                                       const std::vector<const Changed*>& winners) {
  Draft draft(subject, "combined");
  std::vector<std::string_view> names;
  const Changed* reordering = nullptr;
  for (const Changed* winner : winners) {
    const Kind& kind = *std::ranges::find(kKinds, winner->name(), &Kind::name);
    if (kind.shares_adds && draft.c.adds() != subject.given.adds()) continue;
    if (!winner->seconds) {
      kind.make(subject, draft);
    } else if (reordering == nullptr) {
      reordering = winner;
      draft.change.lists = winner->c.change->lists;
      draft.seconds = winner->seconds;
    } else if (subject.accesses.is_mesh) {
      continue;
    } else {
      const Changed& in_order = winner->name() == "sort" ? *winner : *reordering;
      draft.seconds = in_order.seconds;
      draft.reorder([&] { return renumbered_by_first_use(*in_order.c.change->lists); });
    }
    names.emplace_back(winner->name());
  }
  if (names.size() < 2) return {};
  draft.change.note = fmt::format("{}", fmt::join(names, " + "));
  Changed combined = draft.finish(draft.change.note);
  combined.is_combined = true;
  return combined;
}

// On the buffers of the row as given, that row is the plain loop.
std::vector<Case> controls_of(const Subject& subject, const Case& changed) {
  if (changed.text("impl") == subject.given.text("impl")) return {};
  std::vector<Case> controls = {changed};
  controls.back().lacks_hints = true;
  if (!changed.change->shares_buffers) controls.emplace_back(changed).set("impl", kPlain);
  return controls;
}

Case with_lists(const Subject& subject, std::string name, Pattern lists) {
  Draft draft(subject, std::move(name));
  draft.change.lists = std::move(lists);
  return draft.finish({}).c;
}

}  // namespace spatter::explain
