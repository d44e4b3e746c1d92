#include "benchmarks/cases/export.hpp"

#include <fmt/format.h>

#include <set>

#include "patterns/deck_writer.hpp"
#include "patterns/input_error.hpp"

namespace spatter {

void export_deck(std::ostream& out, const std::vector<Case>& cases,
                 std::vector<std::string>& warnings) {
  DeckWriter deck(out);
  std::set<std::string> written;
  for (const Case& c : cases) {
    const std::string name = c.user ? fmt::format("{}/{}", c.kernel->name, c.user->name)
                                    : fmt::format("{}/uniform/n:{}/stride:{}/rand:{}",
                                                  c.kernel->name, c.n, c.stride, c.rand);
    if (!c.kernel->sides.gathers && !c.kernel->sides.scatters) {
      warnings.push_back(
          fmt::format("{} has no indices, and is left out of the deck", c.kernel->name));
    } else if (const auto key = c.user ? c.user->entry.unimplemented_key() : std::nullopt) {
      warnings.push_back(
          fmt::format("{} is left out of the deck: {} is not implemented", name, key_place(*key)));
    } else if (written.insert(name).second) {
      if (c.kernel->operation == Operation::kAdd)
        warnings.emplace_back("Spatter 2.1 has no ScatterAdd: the deck has a Scatter in its place");
      deck.add(c.user && !c.user->title.empty() ? c.user->title : name, pattern_of(c),
               c.kernel->operation == Operation::kExchange);
    }
  }
  if (written.empty())
    throw InputError("--export-deck: none of the selected cases has a pattern to write");
  deck.finish();
}

}  // namespace spatter
