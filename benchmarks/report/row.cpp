#include "benchmarks/report/row.hpp"

#include "patterns/text.hpp"

namespace spatter {

std::optional<double> Row::counter(const std::string& key) const {
  const auto found = counters.find(key);
  return found != counters.end() ? std::optional(found->second) : std::nullopt;
}

std::vector<std::string> Row::notes() const {
  const std::string all = "; " + label;
  const std::size_t title = all.find("; name: ");
  std::vector<std::string> notes;
  for (const std::string_view note : split(std::string_view(all).substr(0, title), ';')) {
    if (!note.empty()) notes.emplace_back(note);
  }
  if (title != std::string::npos) notes.push_back(all.substr(title + 2));
  return notes;
}

bool Row::has_note(std::string_view note) const { return std::ranges::count(notes(), note) > 0; }

std::string_view Row::cache_note() const {
  for (const std::string_view note : {"fits in cache", "partly in cache"}) {
    if (has_note(note)) return note;
  }
  return {};
}

std::optional<double> Row::reach() const {
  const auto rate = counter("bytes_per_second");
  const auto low = counter("bytes_per_second_low");
  const auto high = counter("bytes_per_second_high");
  if (!rate || !low || !high) return {};
  return std::max({*rate - *low, *high - *rate, 0.0}) / *rate;
}

}  // namespace spatter
