#include "profiler/counts/trace.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "patterns/deck_writer.hpp"
#include "profiler/counts/address_forms.hpp"
#include "profiler/counts/places.hpp"
#include "profiler/source/kernel_names.hpp"
#include "text/text.hpp"

namespace spatter::profiler {
namespace {

bool is_irregular(const SectorTally& tally) {
  return tally.cost.requests > 0 && (tally.is_uncoalesced() || tally.cost.is_contended());
}

// Sectors, and the rounds of each atomic request after its first.
std::uint64_t turns_of(const Cost& cost) {
  return cost.actual + cost.atomic_rounds - std::min(cost.atomic_rounds, cost.requests);
}

}  // namespace

void Trace::begin(const ptx::Program& program, const SourcePlace& launched_at) {
  program_ = &program;
  launched_at_ = launched_at;
  if (!loaded_widths_.contains(&program)) loaded_widths_[&program] = loaded_widths(program);
}

Trace::Site& Trace::site_of(const ptx::Request& request) {
  const ptx::Instruction& in = request.instruction;
  Site& site = sites_[&in];
  if (site.line != nullptr) return site;
  const Place place = place_of(*program_, in, launched_at_);
  const std::uint32_t number = place.source.line != 0 ? place.source.line : place.ptx_line;
  Line& line = lines_[{program_->kernel->name, place.source.file, number, request.access}];
  if (line.instructions.empty()) {
    line.function = label_of(program_->kernel->name);
    line.source = place.source;
    line.ptx_line = place.ptx_line;
    line.access = request.access;
  }
  line.instructions.push_back(&in);
  site.line = &line;
  site.index_bytes = loaded_widths_[program_][in.sources[0]];
  return site;
}

void Trace::add(const ptx::Request& request) {
  Site& site = site_of(request);
  const Cost cost = Footprint(request).cost;
  site.launch.add(cost);
  site.total.add(cost);
  std::unique_ptr<Sample>& sample = site.line->running;
  if (!sample) {
    sample = std::make_unique<Sample>(memory_.budget());
    running_.push_back(site.line);
  }
  sample->charge.add(TracedList::kBytesForAnAccess * std::popcount(request.lanes));
  TracedList* list = nullptr;
  const ptx::Buffer* previous = nullptr;
  ptx::for_each_lane(request.lanes, [&](unsigned lane) {
    const ptx::Buffer* buffer = memory_.find(request.addresses[lane]);
    if (buffer != previous) {
      list = &sample->lists.try_emplace({buffer->number(), request.bytes}, buffer->name(), request)
                  .first->second;
      previous = buffer;
    }
    list->add(request.instruction, site.index_bytes,
              static_cast<std::int64_t>(request.addresses[lane] - buffer->address()));
  });
}

void Trace::end() {
  for (Line* line : std::exchange(running_, {})) {
    std::unique_ptr<Sample> sample = std::move(line->running);
    std::set<const ptx::Instruction*> irregular;
    for (const ptx::Instruction* in : line->instructions) {
      const SectorTally tally = std::exchange(sites_[in].launch, {});
      if (!is_irregular(tally)) continue;
      irregular.insert(in);
      sample->cost += tally.cost;
    }
    for (auto& [key, list] : sample->lists) list.keep_only(irregular);
    std::erase_if(sample->lists, [](const auto& item) { return item.second.empty(); });
    if (!sample->lists.empty()) keep(*line, std::move(sample));
  }
}

void Trace::keep(Line& line, std::unique_ptr<Sample> sample) {
  const std::uint64_t turns = turns_of(sample->cost);
  Bucket& bucket = line.buckets[std::bit_floor(turns)];
  if (!bucket.first) bucket.first = std::move(sample);
  bucket.turns += turns;
  line.turns += turns;
}

bool Trace::is_exported(const Line& line) const {
  return !line.buckets.empty() &&
         std::ranges::any_of(line.instructions, [&](const ptx::Instruction* in) {
           return is_irregular(sites_.at(in).total);
         });
}

bool Trace::empty() const {
  return std::ranges::none_of(lines_, [&](const auto& item) { return is_exported(item.second); });
}

void Trace::write_deck(std::ostream& out, DeckFormat format) const {
  std::vector<const Line*> lines;
  for (const auto& [key, line] : lines_) {
    if (is_exported(line)) lines.push_back(&line);
  }
  std::ranges::stable_sort(lines, std::greater(), &Line::turns);
  DeckWriter writer(out, format);
  for (const Line* line : lines) {
    // Half of the line's cost lies in launches of this size or smaller.
    auto typical = line->buckets.begin();
    for (std::uint64_t sum = typical->second.turns; 2 * sum < line->turns;)
      sum += (++typical)->second.turns;
    const Sample& sample = *typical->second.first;
    const std::string place =
        line->source.line != 0 ? text_of(line->source) : fmt::format("PTX line {}", line->ptx_line);
    std::vector<const TracedList*> lists;
    lists.reserve(sample.lists.size());
    for (const auto& [key, list] : sample.lists) lists.push_back(&list);
    for (const TracedEntry& entry : entries_of(lists)) {
      entry.write(writer, place, line->access);
      writer.add_source(shareable_path(line->source.file), line->source.line, line->function);
      writer.add_real(
          "weight", static_cast<double>(line->turns) / static_cast<double>(turns_of(sample.cost)));
      writer.add("device", "gpu");
    }
  }
  writer.finish();
}

}  // namespace spatter::profiler
