#include "harness/cases/case.hpp"

#include <fmt/format.h>

namespace spatter {
namespace {

std::string name_of(const Parameter& parameter) {
  return std::string(parameter.name.empty() ? parameter.key : parameter.name);
}

}  // namespace

bool Case::takes(const Parameter& parameter) const {
  return (parameter.role == Role::kRun || benchmark->has(parameter.key)) &&
         (parameter.applies == nullptr || parameter.applies(*this));
}

void Case::set(const Setting& setting) {
  unset(setting.parameter->key);
  settings.push_back(setting);
}

void Case::unset(std::string_view key) {
  std::erase_if(settings, [&](const Setting& old) { return old.parameter->key == key; });
}

bool Case::is_set(std::string_view key) const {
  return std::ranges::any_of(settings, [&](const Setting& s) { return s.parameter->key == key; });
}

const Value* Case::find(std::string_view key) const {
  for (const Setting& setting : settings) {
    if (setting.parameter->key == key) return setting.value.get();
  }
  return fallback_of(parameter_named(key));
}

std::string_view Case::text(std::string_view key) const {
  const Value* value = find(key);
  return value != nullptr ? std::string_view(value->text) : "";
}

int Case::threads() const { return static_cast<int>(get<Index>("threads").value_or(deck_threads)); }

Pattern Case::pattern() const {
  Pattern own = benchmark->pattern_of(*this);
  if (!change || !change->lists) return own;
  Pattern changed = *change->lists;
  changed.shape = own.shape;
  return changed;
}

const BackendKind& Case::backend_kind() const {
  return *std::ranges::find(all_backends(), backend, &BackendKind::name);
}

bool Case::needs_trial() const {
  return kernel->family().has_variants() && text("impl") != kPlain &&
         (text("impl") == kTuned || number("vec") == 0 || number("block") == 0);
}

std::map<std::string, std::string> Case::options() const {
  std::map<std::string, std::string> options;
  if (user) options = user->options;
  if (change) options["change"] = change->name;
  if (lacks_hints) options["hints"] = "off";
  if (ranks > 1) options["ranks"] = std::to_string(ranks);
  for (const auto& [parameter, value] : settings) {
    if (parameter->role != Role::kAxis && value->text != parameter->fallback && takes(*parameter))
      options[name_of(*parameter)] = value->text;
  }
  return options;
}

std::string Case::option_text() const {
  std::string text;
  for (const auto& [key, value] : options()) text += fmt::format("/{}:{}", key, value);
  return text;
}

std::string Case::stem() const {
  return fmt::format("{}/{}/{}/{}{}", kernel->name, backend, allocator->name, pattern_name(),
                     option_text());
}

std::vector<std::pair<std::string, Index>> Case::axes() const {
  std::vector<std::pair<std::string, Index>> values;
  values.reserve(benchmark->axes.size());
  for (const Benchmark::Axis& axis : benchmark->axes)
    values.emplace_back(name_of(parameter_named(axis.key)), number(axis.key));
  return values;
}

std::string Case::name_with_axes() const {
  std::string text = stem();
  for (const auto& [axis, value] : axes()) text += fmt::format("/{}:{}", axis, value);
  return text;
}

std::string Case::group() const {
  Case first = *this;
  first.allocator = &default_allocator();
  first.set("impl", kTuned);
  first.lacks_hints = false;
  if (change && change->shares_buffers) first.change.reset();
  return first.name();
}

std::string Case::partner() const {
  if (change) return change->partner;
  if (allocator == &default_allocator() || !allocator->is_for_every_case) return {};
  Case unpadded = *this;
  unpadded.allocator = &default_allocator();
  return unpadded.name();
}

}  // namespace spatter
