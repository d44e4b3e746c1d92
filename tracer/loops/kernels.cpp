#include "tracer/loops/kernels.hpp"

#include <algorithm>
#include <utility>

#include "tracer/loops/chains.hpp"

namespace spatter::tracer {
namespace {

// A rate from this up is "for each index", which leaves room for an `if` that seldom fails.
constexpr double kEach = 0.75;

bool holds_integers(const Site& site) {
  Cursor cursor(site.longest_log());
  Word largest = 0, others = 0;
  while (cursor.taken < 256 && cursor.next()) {
    largest = std::max(largest, cursor.value);
    others += cursor.value == 0 ? 1 : 0;
  }
  return largest > 1 && others * 4 < cursor.taken;
}

class Chooser {
 public:
  Chooser(const std::vector<Context>& loop, const Analysis& analysis) : analysis_(analysis) {
    for (const Side& side : analysis.sides) {
      for (const Trail* trail : side.array) sparse_.insert(trail->site);
    }
    std::vector<const Trail*> reads;
    for (const Context& context : loop) {
      for (const Trail* trail : context.entry.trails()) {
        if (trail->indexing) lists_.insert(trail->indexing->list);
        if (trail->site->kind == Kind::kRead) reads.push_back(trail);
      }
    }
    std::vector<const Site*> links(reads.size());
    std::ranges::transform(reads, links.begin(), &Trail::site);
    for (const Trail* trail : reads) {
      if (trail->is_strided || (trail->indexing && !sparse_.contains(trail->indexing->list)))
        continue;
      if (const auto length = chain_length(*trail->site, trail->pitch, links))
        chains_[trail] = *length;
    }
  }

  void choose(Context& context) {
    Entry& entry = context.entry;
    entry.is_computed |= is_list_rewritten(entry);
    if (entry.kernel == Kernel::kScatterAdd && is_count(entry, context.companions))
      entry.kernel = Kernel::kCount;
    if (entry.kernel != Kernel::kGather) return;

    // An iteration of the leader may hold several indices, such as the corners of a cell.
    double indices = 0;
    for (const auto& [thread, length] : entry.gather->shape.lengths) {
      if (entry.leader().held.contains(thread))
        indices += static_cast<double>(length) / static_cast<double>(entry.leader().visits);
    }
    const Companion* result = busiest_result(context.companions);
    // The first iterations may mislead: at its start, a graph search stores every node that it
    // sees.
    const bool writes_each =
        result != nullptr && result->moves >= kEach * indices &&
        static_cast<double>(result->facts->site->count) >= entry.iterations() / 2;
    if (const auto length = chain_of(entry)) {
      entry.kernel = Kernel::kGatherChain;
      entry.is_computed = true;
      entry.row_length = *length * indices;
      if (result != nullptr && !writes_each) entry.row_marker = result->facts;
      return;
    }
    if (writes_each) return;
    entry.kernel =
        takes_values(entry, context.companions, indices) ? Kernel::kSpMV : Kernel::kGatherSum;
    const Companion* marker = result != nullptr ? result : row_start(context.companions);
    if (marker == nullptr) return;
    entry.row_marker = marker->facts;
    entry.row_length = indices / marker->moves;
  }

 private:
  // It moves through an array, and not through a list.
  bool is_dense(const Companion& companion) const {
    const Facts& facts = *companion.facts;
    return !facts.is_local && !facts.is_scalar &&
           (!sparse_.contains(facts.site) || facts.survey.steps.is_strided());
  }

  // Of a sum that is zeroed first, the store of the sum is taken.
  const Companion* busiest_result(const std::vector<Companion>& companions) const {
    const Companion* best = nullptr;
    for (const Companion& each : companions) {
      if (each.facts->site->kind == Kind::kRead || !is_dense(each)) continue;
      const bool is_later = best != nullptr && Dependences::start(*each.facts->site) >
                                                   Dependences::start(*best->facts->site);
      if (best == nullptr || each.moves > best->moves * (is_later ? 0.9 : 1.1)) best = &each;
    }
    return best;
  }

  // Where no sum is stored, a read of the outer loop shows the rows.
  static const Companion* row_start(const std::vector<Companion>& companions) {
    const Companion* best = nullptr;
    for (const Companion& each : companions) {
      if (each.facts->is_scalar || each.turns >= kEach || !each.facts->survey.steps.is_contiguous())
        continue;
      if (best == nullptr || each.turns < best->turns) best = &each;
    }
    return best;
  }

  // The dense arrays that it reads for each index, other than its lists.
  std::vector<const Companion*> streams(const std::vector<Companion>& companions) const {
    std::set<Word> seen;
    for (const Site* list : lists_) seen.insert(analysis_.facts_of(list).survey.steps.span().low);
    std::vector<const Companion*> found;
    for (const Companion& each : companions) {
      const Site* site = each.facts->site;
      const Steps& steps = each.facts->survey.steps;
      if (site->kind == Kind::kRead && is_dense(each) && each.moves >= kEach &&
          (!is_written_back(site) || steps.is_contiguous()) &&
          seen.insert(steps.span().low).second) {
        found.push_back(&each);
      }
    }
    return found;
  }

  bool is_written_back(const Site* read) const { return analysis_.written_back.contains(read); }

  // As in `out[next[bucket]++] = key`, where the "list" is a set of counters.
  bool is_list_rewritten(const Entry& entry) const {
    const auto& indexing = entry.leader().indexing;
    return indexing && is_written_back(indexing->list);
  }

  // It reads no source: nothing for each index but its list, or the key that it computes one from.
  bool is_count(const Entry& entry, const std::vector<Companion>& companions) const {
    if (entry.fields != 1 || entry.scatter->shape.width != 1) return false;
    const auto others = streams(companions);
    if (others.empty()) return true;
    const Site& key = *others[0]->facts->site;
    return entry.is_computed && others.size() == 1 &&
           (holds_integers(key) || key.size != entry.leader().site->size);
  }

  // One value for each index, as wide as an element. Only one entry of a loop reads them.
  bool takes_values(const Entry& entry, const std::vector<Companion>& companions, double indices) {
    double values = 0;
    for (const Companion* each : streams(companions)) {
      const Site& site = *each->facts->site;
      const Span& span = each->facts->survey.steps.span();
      if (!sparse_.contains(&site) && site.size == entry.gather->shape.element_bytes &&
          each->accesses < 1.5 && (span.high - span.low) * 4 >= entry.leader().visits * site.size &&
          !(entry.is_computed && holds_integers(site))) {
        values += each->accesses;
      }
    }
    return entry.fields == 1 && values >= kEach * indices && !std::exchange(has_product_, true);
  }

  // Also for the other members of a chain's nodes, which have its addresses or take it as a list.
  std::optional<double> chain_of(const Entry& entry) const {
    for (const Trail* trail : entry.trails()) {
      for (const auto& [chain, length] : chains_) {
        if ((trail->indexing && trail->indexing->list == chain->site) ||
            std::ranges::any_of(analysis_.sides, [&, link = chain](const Side& side) {
              return share_list(side, *entry.gather) && std::ranges::count(side.array, link) > 0;
            })) {
          return length;
        }
      }
    }
    return {};
  }

  const Analysis& analysis_;
  std::set<const Site*> sparse_, lists_;
  std::map<const Trail*, double> chains_;
  bool has_product_ = false;
};

}  // namespace

void choose_kernels(std::vector<Context>& loop, const Analysis& analysis) {
  Chooser chooser(loop, analysis);
  for (Context& context : loop) chooser.choose(context);
}

}  // namespace spatter::tracer
