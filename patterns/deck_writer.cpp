#include "patterns/deck_writer.hpp"

#include <fmt/format.h>

#include <utility>

#include "patterns/npy.hpp"
#include "patterns/npz.hpp"
#include "text/input_error.hpp"
#include "text/text.hpp"

namespace spatter {
namespace {

bool replays_in_spatter_2(const std::optional<Side>& side) {
  return !side || (side->deltas.size() == 1 && side->deltas[0] >= 0 && !side->seed);
}

std::string_view kernel_of(const Pattern& pattern, bool keeps_inner) {
  if (pattern.gather && pattern.scatter) return "GS";
  const bool nested =
      keeps_inner && !(pattern.gather ? pattern.gather : pattern.scatter)->inner.empty();
  if (pattern.gather) return nested ? "MultiGather" : "Gather";
  return nested ? "MultiScatter" : "Scatter";
}

}  // namespace

DeckFormat deck_format_of(const std::filesystem::path& path) {
  return lower_case(path.extension().string()) == ".npz" ? DeckFormat::kNpz : DeckFormat::kJson;
}

DeckWriter::DeckWriter(std::ostream& out, DeckFormat format)
    : out_(format == DeckFormat::kNpz ? json_in_zip_ : out) {
  if (format == DeckFormat::kNpz) zip_.emplace(out);
  out_ << '[';
}

void DeckWriter::start_entry(std::string_view name, std::string_view kernel, Index count) {
  out_ << (std::exchange(empty_, false) ? "\n" : "},\n") << "  {\"name\": " << json_string(name);
  add("kernel", kernel);
  add("count", count);
}

void DeckWriter::add(std::string_view key, std::string_view text) {
  out_ << fmt::format(R"(, "{}": {})", key, json_string(text));
}

void DeckWriter::add(std::string_view key, Index number) {
  out_ << fmt::format(R"(, "{}": {})", key, number);
}

void DeckWriter::add(std::string_view key, std::span<const Index> list, const Bases& bases,
                     Index repeats) {
  if (zip_ && arrays_ + 1 < kMostMembers) {
    std::vector<Index> whole;
    whole.reserve(list.size() * repeats);
    for (Index repeat = 0; repeat < repeats; ++repeat) {
      for (const Index index : list) whole.push_back(bases.at(repeat) + index);
    }
    std::ostringstream array;
    if (std::ranges::all_of(whole,
                            [](Index index) { return std::in_range<std::int32_t>(index); })) {
      write_npy(array, std::vector<std::int32_t>(whole.begin(), whole.end()));
    } else {
      write_npy(array, whole);
    }
    const std::string name = fmt::format("{}-{}.npy", key, arrays_++);
    zip_->add(name, array.view());
    return add(key, name);
  }
  std::string text = fmt::format(R"(, "{}": [)", key);
  const char* separator = "";
  for (Index repeat = 0; repeat < repeats; ++repeat) {
    for (const Index index : list) {
      text.append(std::exchange(separator, ",")) +=
          fmt::format_int(bases.at(repeat) + index).c_str();
      if (text.size() < 1 << 16) continue;
      out_ << text;
      text.clear();
    }
  }
  out_ << text << ']';
}

void DeckWriter::add_source(std::string_view file, Index line, std::string_view function) {
  out_ << R"(, "source": {)";
  if (line != 0) out_ << fmt::format(R"("file": {}, "line": {}, )", json_string(file), line);
  out_ << R"("function": )" << json_string(function) << '}';
}

void DeckWriter::add_real(std::string_view key, double number) {
  out_ << fmt::format(R"(, "{}": {:.6g})", key, number);
}

void DeckWriter::add_true(std::string_view key) { out_ << fmt::format(R"(, "{}": true)", key); }

void DeckWriter::start_entry(std::string_view name, const Pattern& pattern, bool atomic_writes) {
  const bool replayed =
      replays_in_spatter_2(pattern.gather) && replays_in_spatter_2(pattern.scatter);
  if (const Index length = replayed ? pattern.length : pattern.elements(); length > kMostIndices) {
    throw InputError(
        fmt::format("{}: a deck for Spatter 2.1 would list {} indices, past the limit of {}",
                    printable(name), length, kMostIndices));
  }
  start_entry(name, kernel_of(pattern, replayed), replayed ? pattern.count : 1);
  if (replayed && pattern.wrap != 1) add("wrap", pattern.wrap);
  if (atomic_writes) add_true("atomic-writes");
  const auto add_side = [&](const Side& side, const std::string& own_suffix) {
    const std::string suffix = pattern.gather && pattern.scatter ? own_suffix : "";
    if (!replayed) {
      return add("pattern" + suffix, resolved_indices(side).values(), bases_of(side, pattern.count),
                 pattern.count);
    }
    add("pattern" + suffix, side.indices.values(),
        side.indices.lowest() < 0 ? bases_of(side, 1) : Bases());
    if (!side.inner.empty()) add("pattern" + own_suffix, side.inner.values());
    add("delta" + suffix, side.deltas[0]);
  };
  if (pattern.gather) add_side(*pattern.gather, "-gather");
  if (pattern.scatter) add_side(*pattern.scatter, "-scatter");
}

void DeckWriter::finish() {
  out_ << (empty_ ? "\n]\n" : "}\n]\n");
  if (!zip_) return;
  zip_->add(std::string(kDeckMember), json_in_zip_.view());
  zip_->finish();
}

}  // namespace spatter
