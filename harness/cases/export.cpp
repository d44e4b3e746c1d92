#include "harness/cases/export.hpp"

#include <fmt/format.h>

#include <set>

#include "patterns/deck_writer.hpp"
#include "text/input_error.hpp"

namespace spatter {
namespace {

// The same for cases that have the same indices.
std::string entry_name(const Case& c) {
  if (c.user) return fmt::format("{}/{}", c.kernel->name, c.user->name);
  std::string name = fmt::format("{}/{}", c.kernel->name, c.benchmark->pattern);
  for (const std::string_view key : c.benchmark->options) {
    if (parameter_named(key).role == Role::kPattern)
      name += fmt::format("/{}:{}", key, c.text(key));
  }
  for (const auto& [axis, value] : c.axes()) {
    if (axis != "vec" && axis != "block") name += fmt::format("/{}:{}", axis, value);
  }
  return name;
}

void warn_of_losses(const Case& c, std::vector<std::string>& warnings) {
  if (c.kernel->effect == Effect::kAdds || c.kernel->effect == Effect::kSums) {
    const Sides sides = c.kernel->sides;
    warnings.push_back(fmt::format("Spatter 2.1 has no {}: the deck has a {} in its place",
                                   c.kernel->name,
                                   !sides.gathers   ? "Scatter"
                                   : sides.scatters ? "GS"
                                                    : "Gather"));
  }
  for (const auto& [parameter, value] : c.settings) {
    if (parameter->role != Role::kShape || value->text == parameter->fallback) continue;
    warnings.push_back(fmt::format("Spatter 2.1 moves single doubles: the deck leaves out {}={}",
                                   parameter->flag(), value->text));
  }
}

}  // namespace

void export_deck(std::ostream& out, const std::vector<Case>& cases,
                 std::vector<std::string>& warnings) {
  DeckWriter deck(out);
  std::set<std::string> written;
  const bool has_others = !std::ranges::all_of(cases, &Case::needs_gpu);
  for (const Case& c : cases) {
    if (c.needs_gpu && has_others) continue;  // no device is open to say whether it would run
    const std::string change = c.change ? "/change:" + c.change->name : "";
    const std::string name = entry_name(c) + change;
    if (!c.kernel->has_indices()) {
      warnings.push_back(
          fmt::format("{} has no indices, and is left out of the deck", c.kernel->name));
    } else if (const auto key = c.user ? c.user->entry.unimplemented_key() : std::nullopt) {
      warnings.push_back(
          fmt::format("{} is left out of the deck: {} is not implemented", name, key_place(*key)));
    } else if (written.insert(name).second) {
      warn_of_losses(c, warnings);
      deck.start_entry(c.user && !c.user->title.empty() ? c.user->title + change : name,
                       c.pattern(), c.kernel->effect == Effect::kExchanges);
    }
  }
  if (written.empty())
    throw InputError("--export-deck: none of the selected cases has a pattern to write");
  deck.finish();
}

}  // namespace spatter
