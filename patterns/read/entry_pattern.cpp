#include "patterns/read/entry_pattern.hpp"

#include <fmt/format.h>

#include <set>

#include "patterns/generators.hpp"
#include "text/input_error.hpp"
#include "text/text.hpp"

namespace spatter {
namespace {

class Builder {
 public:
  Builder(const Entry& entry, std::vector<std::string>& warnings)
      : entry_(entry), warnings_(warnings) {}

  Pattern build(Sides sides) {
    Pattern pattern{.count = entry_.integer("count", 1).value_or(kDefaultCount),
                    .wrap = entry_.integer("wrap", 1).value_or(1)};
    if (sides.gathers) pattern.gather = side(sides, "pattern-gather", "delta-gather");
    if (sides.scatters) pattern.scatter = side(sides, "pattern-scatter", "delta-scatter");
    pattern.length = length_of(pattern);
    at_place(key_place("count"), [&] { return pattern.elements(); });
    for (const auto* side : {&pattern.gather, &pattern.scatter}) {
      if (*side)
        at_place("the array that it spans", [&] { return extent_of(**side, pattern.count); });
    }
    for (const auto& [key, value] : entry_.values()) {
      const bool shapes =
          key.starts_with("delta") || (key.starts_with("pattern") && key != "pattern-size");
      if (shapes && !used_.contains(key)) {
        warnings_.push_back(key_place(key) + " has no effect on this kernel");
      }
    }
    return pattern;
  }

 private:
  struct List {
    IndexList indices;
    std::optional<Index> delta = {};
  };

  Side side(Sides sides, std::string_view own_list, std::string_view own_delta) {
    // GS has keys for each side, the other kernels one for their only side; each stands in for
    // the other, so that --kernel can change an entry's kernel.
    const bool two_sided = sides.gathers && sides.scatters;
    const auto choose = [&](std::string_view own, std::string_view shared) {
      if (sides.nested) return shared;
      if (two_sided) return entry_.has(own) || !entry_.has(shared) ? own : shared;
      return entry_.has(shared) || !entry_.has(own) ? shared : own;
    };
    const List outer = list(choose(own_list, "pattern"));
    Side result{outer.indices};
    result.deltas = deltas(choose(own_delta, "delta"), outer.delta);
    result.seed = seed();
    if (sides.nested) {
      result.inner = list(own_list).indices;
      if (result.inner.lowest() < 0 || result.inner.highest() >= outer.indices.size()) {
        throw InputError(fmt::format(
            "{}: {} is not a position in 'pattern', which has {} indices", key_place(own_list),
            result.inner.lowest() < 0 ? result.inner.lowest() : result.inner.highest(),
            outer.indices.size()));
      }
    }
    return result;
  }

  List list(std::string_view key) {
    if (!entry_.has(key)) throw InputError(key_place(key) + " is missing");
    used_.insert(key);
    List result = at_place(key_place(key), [&] {
      if (const auto* given = std::get_if<IndexList>(&entry_.at(key))) {
        if (given->empty()) throw InputError("the pattern is empty");
        return List{*given};
      }
      Generated generated = generate(std::get<std::string>(entry_.at(key)));
      if (!generated.warning.empty())
        warnings_.push_back(fmt::format("{}: {}", key_place(key), generated.warning));
      return List{IndexList(std::move(generated.indices)), generated.delta};
    });
    result.indices = reshaped(result.indices);
    return result;
  }

  // As in Spatter, a pattern-size or boundary of 0 (or a boundary of -1) is none.
  IndexList reshaped(IndexList indices) const {
    const Index size = entry_.integer("pattern-size", 0).value_or(0);
    if (size > 0 && size < indices.size()) {
      const auto kept = indices.values().first(size);
      indices = IndexList({kept.begin(), kept.end()});
    }
    const Index boundary = entry_.integer("boundary", -1).value_or(0);
    if (boundary > 0 && (indices.lowest() < 0 || indices.highest() >= boundary)) {
      std::vector<Index> folded(indices.values().begin(), indices.values().end());
      for (Index& index : folded) index = index % boundary + (index % boundary < 0 ? boundary : 0);
      indices = IndexList(std::move(folded));
    }
    return entry_.is_on("compress") ? compress_pages(indices) : indices;
  }

  std::vector<Index> deltas(std::string_view key, std::optional<Index> implied) {
    used_.insert(key);
    const auto given = entry_.integers(key);
    if (!given) return {implied.value_or(kDefaultDelta)};
    if (implied && *given != std::vector{*implied}) {
      warnings_.push_back(
          fmt::format("{} replaces the generator's delta of {} (Spatter 2.1 keeps the generator's)",
                      key_place(key), *implied));
    }
    return *given;
  }

  // -1 is how Spatter writes "off".
  std::optional<std::uint64_t> seed() const {
    const std::string_view key = entry_.has("seed") ? "seed" : "random";
    const std::string word = lower_case(entry_.text(key).value_or("false"));
    if (word == "false") return {};
    if (word == "true" || word.empty()) return kDefaultSeed;
    const Index value = *entry_.integer(key, -1);
    return value < 0 ? std::nullopt : std::optional<std::uint64_t>(value);
  }

  Index length_of(const Pattern& pattern) {
    const auto length = [](const Side& side) {
      return side.inner.empty() ? side.indices.size() : side.inner.size();
    };
    if (!pattern.gather && !pattern.scatter) return list("pattern").indices.size();
    if (pattern.gather && pattern.scatter && length(*pattern.gather) != length(*pattern.scatter)) {
      throw InputError(
          fmt::format("key 'pattern-gather' has {} indices, but 'pattern-scatter' has {}",
                      length(*pattern.gather), length(*pattern.scatter)));
    }
    return length(pattern.gather ? *pattern.gather : *pattern.scatter);
  }

  const Entry& entry_;
  std::vector<std::string>& warnings_;
  std::set<std::string_view> used_;
};

}  // namespace

Pattern pattern_of(const Entry& entry, Sides sides, std::vector<std::string>& warnings) {
  return Builder(entry, warnings).build(sides);
}

void require_rising(std::span<const Index> offsets) {
  if (offsets.size() < 2)
    throw InputError(
        "it needs the start of each row and the end of the last, so at least 2 numbers");
  if (offsets[0] != 0) {
    throw InputError(fmt::format("offset 0 is {}, not 0{}", offsets[0],
                                 offsets[0] == 1 ? "; if they count from 1, subtract 1" : ""));
  }
  const auto fall = std::ranges::is_sorted_until(offsets);
  if (fall == offsets.end()) return;
  throw InputError(fmt::format("offset {} is {}, which falls from {}", fall - offsets.begin(),
                               *fall, *(fall - 1)));
}

IndexList offsets_of(const Entry& entry, Index length) {
  if (!entry.has("offsets")) return {};
  const auto* given = std::get_if<IndexList>(&entry.at("offsets"));
  const IndexList offsets = given != nullptr ? *given : IndexList(*entry.integers("offsets"));
  at_place(key_place("offsets"), [&] {
    if (!offsets.is_generated()) require_rising(offsets.values());
    if (offsets.highest() == length) return;
    throw InputError(fmt::format("offset {}, the last, is {}, but the list has {} indices{}",
                                 offsets.size() - 1, offsets.highest(), length,
                                 offsets.highest() < length
                                     ? fmt::format("; if it starts a row, add {} after it", length)
                                     : ""));
  });
  return offsets;
}

void GeneratorBudget::spend(const Entry& entry) {
  for (const char* key : {"pattern", "pattern-gather", "pattern-scatter"}) {
    if (const auto* spec = entry.has(key) ? std::get_if<std::string>(&entry.at(key)) : nullptr)
      spent_ += at_place(key_place(key), [&] { return generated_size(*spec); });
  }
  if (spent_ > 2 * kMostIndices) {
    throw InputError(fmt::format(
        "the generators so far are past the limit of {} indices in all, before any are dropped",
        2 * kMostIndices));
  }
}

}  // namespace spatter
