#include "patterns/deck_writer.hpp"

#include <fmt/format.h>

#include "patterns/input_error.hpp"
#include "patterns/text.hpp"

namespace spatter {
namespace {

bool replays_in_spatter_2(const std::optional<Side>& side) {
  return !side || (side->deltas.size() == 1 && side->deltas[0] >= 0 && !side->seed);
}

void write_list(std::ostream& out, std::string_view key, const IndexList& list, const Bases& bases,
                Index repeats) {
  out << ", \"" << key << "\": [";
  const char* separator = "";
  for (Index repeat = 0; repeat < repeats; ++repeat) {
    for (const Index index : list.values()) {
      out << separator << fmt::format_int(bases.at(repeat) + index).c_str();
      separator = ",";
    }
  }
  out << ']';
}

// `suffix` tells the sides of GS apart.
void write_replayed(std::ostream& out, const Side& side, const std::string& suffix,
                    std::string_view inner_key) {
  const Bases lift = side.indices.lowest() < 0 ? bases_of(side, 1) : Bases();
  write_list(out, "pattern" + suffix, side.indices, lift, 1);
  if (!side.inner.empty()) write_list(out, inner_key, side.inner, {}, 1);
  out << ", \"delta" << suffix << "\": " << side.deltas[0];
}

std::string_view kernel_of(const Pattern& pattern, bool keeps_inner) {
  if (pattern.gather && pattern.scatter) return "GS";
  const bool nested =
      keeps_inner && !(pattern.gather ? pattern.gather : pattern.scatter)->inner.empty();
  if (pattern.gather) return nested ? "MultiGather" : "Gather";
  return nested ? "MultiScatter" : "Scatter";
}

}  // namespace

DeckWriter::DeckWriter(std::ostream& out) : out_(out) { out_ << '['; }

void DeckWriter::add(std::string_view name, const Pattern& pattern, bool atomic_writes,
                     std::string_view type) {
  const bool replayed =
      replays_in_spatter_2(pattern.gather) && replays_in_spatter_2(pattern.scatter);
  if (const Index length = replayed ? pattern.length : pattern.elements(); length > kMostIndices) {
    throw InputError(
        fmt::format("{}: a deck for Spatter 2.1 would list {} indices, past the limit of {}",
                    printable(name), length, kMostIndices));
  }
  out_ << (empty_ ? "\n" : ",\n") << "  {\"name\": " << json_string(name) << ", \"kernel\": \""
       << kernel_of(pattern, replayed) << "\", \"count\": " << (replayed ? pattern.count : 1);
  if (replayed && pattern.wrap != 1) out_ << ", \"wrap\": " << pattern.wrap;
  if (!type.empty()) out_ << ", \"type\": " << json_string(type);
  if (atomic_writes) out_ << ", \"atomic-writes\": true";
  const auto write_side = [&](const Side& side, const std::string& own_suffix) {
    const std::string suffix = pattern.gather && pattern.scatter ? own_suffix : "";
    if (replayed) return write_replayed(out_, side, suffix, "pattern" + own_suffix);
    write_list(out_, "pattern" + suffix, resolved_indices(side), bases_of(side, pattern.count),
               pattern.count);
  };
  if (pattern.gather) write_side(*pattern.gather, "-gather");
  if (pattern.scatter) write_side(*pattern.scatter, "-scatter");
  out_ << '}';
  empty_ = false;
}

void DeckWriter::finish() { out_ << "\n]\n"; }

}  // namespace spatter
