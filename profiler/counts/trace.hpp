#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <ostream>
#include <tuple>
#include <vector>

#include "patterns/deck_writer.hpp"
#include "profiler/counts/footprint.hpp"
#include "profiler/counts/traced_list.hpp"
#include "profiler/ptx/memory.hpp"
#include "profiler/ptx/observer.hpp"

namespace spatter::profiler {

/// The uncoalesced and the contended accesses of each source line, for export as a deck.
class Trace {
 public:
  /// What to tell the user of an empty trace.
  static constexpr const char* kNoEntries =
      "no access to global memory is uncoalesced or contended, so the deck has no entries";

  explicit Trace(ptx::Memory& memory) : memory_(memory) {}

  /// Before each launch. `program` must outlive the trace.
  void begin(const ptx::Program& program, const SourcePlace& launched_at = {});
  void add(const ptx::Request& request);
  /// After each launch.
  void end();

  bool empty() const;
  /// The entries of each line in its typical launch, the costliest line first.
  void write_deck(std::ostream& out, DeckFormat format) const;

 private:
  // One line's loads, stores or atomics in one launch.
  struct Sample {
    explicit Sample(ptx::MemoryBudget& budget) : charge(budget) {}

    ptx::Charge charge;
    std::map<std::pair<std::size_t, unsigned>, TracedList> lists;  // By buffer and a lane's bytes.
    Cost cost;
  };
  // Launches whose costs are within a factor of two. The first stands for them all.
  struct Bucket {
    std::unique_ptr<Sample> first;
    std::uint64_t turns = 0;
  };
  struct Line {
    std::string function;
    SourcePlace source;
    std::uint32_t ptx_line = 0;
    ptx::Access access = ptx::Access::kLoad;
    std::vector<const ptx::Instruction*> instructions;
    std::unique_ptr<Sample> running;
    std::map<std::uint64_t, Bucket> buckets;
    std::uint64_t turns = 0;  // Of all the buckets.
  };
  struct Site {
    Line* line = nullptr;
    unsigned index_bytes = 0;
    SectorTally launch;
    SectorTally total;
  };

  Site& site_of(const ptx::Request& request);
  static void keep(Line& line, std::unique_ptr<Sample> sample);
  bool is_exported(const Line& line) const;

  ptx::Memory& memory_;
  const ptx::Program* program_ = nullptr;
  SourcePlace launched_at_;
  std::map<const ptx::Program*, std::vector<std::uint8_t>> loaded_widths_;
  std::map<const ptx::Instruction*, Site> sites_;
  // By kernel, file, line (the PTX's if there is no file) and kind.
  std::map<std::tuple<std::string_view, std::string, std::uint32_t, ptx::Access>, Line> lines_;
  std::vector<Line*> running_;
};

}  // namespace spatter::profiler
