#include "patterns/read/entry.hpp"

#include <fmt/format.h>

#include <array>

#include "text/input_error.hpp"
#include "text/number.hpp"
#include "text/text.hpp"

namespace spatter {
namespace {

constexpr std::size_t kLongestName = 4096;

struct DeckKey {
  std::string_view name;
  std::string_view alias;
  bool implemented = true;
};

constexpr auto kKeys = std::to_array<DeckKey>({
    {"adds", ""},
    {"aggregate", ""},
    {"atomic-thread-fence", ""},
    {"atomic-writes", "atomic"},
    {"backend", ""},
    {"bag", ""},
    {"boundary", ""},
    {"compress", ""},
    {"computed", ""},
    {"count", ""},
    {"delta", ""},
    {"delta-gather", ""},
    {"delta-scatter", ""},
    {"dense-buffers", ""},
    {"device", ""},
    {"fields", ""},
    {"index", ""},
    {"kernel", "kernel-name"},
    {"local-work-size", ""},
    {"name", ""},
    {"offsets", ""},
    {"omp-threads", ""},
    {"pattern", ""},
    {"pattern-gather", ""},
    {"pattern-scatter", ""},
    {"pattern-size", ""},
    {"random", ""},
    {"runs", "nruns"},
    {"sample", ""},
    {"seconds", ""},
    {"seed", ""},
    {"share", ""},
    {"source", ""},
    {"source.file", ""},
    {"source.function", ""},
    {"source.line", ""},
    {"strong-scale", ""},
    {"type", ""},
    {"validate", ""},
    {"vector-len", ""},
    {"weight", ""},
    {"width", ""},
    {"wrap", ""},
    {"cl-device", "", false},
    {"cl-platform", "", false},
    {"hilbert", "", false},
    {"kernel-file", "", false},
    {"mblock", "", false},
    {"morton", "", false},
    {"op", "", false},
    {"papi", "", false},
    {"roblock", "", false},
    {"shared-memory", "shared-mem", false},
    {"stride", "", false},
});

bool means_off(std::string_view text) {
  const std::string word = lower_case(trimmed(text));
  return word == "false" || word == "0" || word == "off" || word == "no";
}

}  // namespace

std::string key_place(std::string_view key) { return "key " + in_quotes(key); }

std::string_view Entry::canonical(std::string_view key) {
  std::string wanted = lower_case(trimmed(key));
  std::ranges::replace(wanted, '_', '-');
  std::vector<std::string_view> names;
  for (const DeckKey& known : kKeys) {
    if (wanted == known.name || (!wanted.empty() && wanted == known.alias)) return known.name;
    names.push_back(known.name);
  }
  throw InputError(
      fmt::format("unknown key {}; the nearest is '{}'", in_quotes(key), nearest(wanted, names)));
}

void Entry::set(std::string_view key, Value value) {
  if (has(canonical(key))) throw InputError(key_place(key) + " is given twice");
  replace(key, std::move(value));
}

void Entry::replace(std::string_view key, Value value) {
  const std::string_view name = canonical(key);
  const auto* text = std::get_if<std::string>(&value);
  if (name == "name" && text != nullptr && text->size() > kLongestName)
    throw InputError(fmt::format("the name is past the limit of {} bytes", kLongestName));
  values_.insert_or_assign(name, std::move(value));
}

void Entry::override_with(const Entry& other) {
  if (other.has("random") || other.has("seed")) {
    values_.erase("random");
    values_.erase("seed");
  }
  for (const auto& [key, value] : other.values_) values_.insert_or_assign(key, value);
}

std::optional<std::string> Entry::text(std::string_view key) const {
  if (!has(key)) return {};
  if (const auto* text = std::get_if<std::string>(&at(key))) return *text;
  throw InputError(key_place(key) + ": takes one value, not a list");
}

std::optional<Index> Entry::integer(std::string_view key, Index least, Index most) const {
  const auto value = text(key);
  if (!value) return {};
  return at_place(key_place(key), [&] { return parse_integer(*value, least, most); });
}

std::optional<std::vector<Index>> Entry::integers(std::string_view key) const {
  if (!has(key)) return {};
  return at_place(key_place(key), [&] {
    const auto* list = std::get_if<IndexList>(&at(key));
    if (list == nullptr) return parse_integers(std::get<std::string>(at(key)));
    if (list->empty()) throw InputError("the list is empty");
    return std::vector<Index>(list->values().begin(), list->values().end());
  });
}

std::optional<double> Entry::real(std::string_view key, std::string_view least,
                                  std::string_view most) const {
  const auto value = text(key);
  if (!value) return {};
  return at_place(key_place(key), [&] {
    const double number = parse_real(*value);
    if (number < parse_real(least) || number > parse_real(most))
      throw InputError(fmt::format("it is not from {} to {}", least, most));
    return number;
  });
}

Origin Entry::origin() const {
  const auto is_gpu = [&] {
    return position_among(text("device").value_or("cpu"), {"cpu", "gpu"}) == 1;
  };
  return {.source = source(),
          .weight = real("weight", "1e-15", "1e15"),
          .share = real("share", "0", "1"),
          .seconds = real("seconds", "0", "1e9"),
          .is_computed = is_on("computed"),
          .is_sample = is_on("sample"),
          .is_gpu = at_place(key_place("device"), is_gpu)};
}

std::optional<SourceLine> Entry::source() const {
  if (has("source")) throw InputError(key_place("source") + ": takes {file, line, function}");
  if (!has("source.file") && !has("source.function")) return {};
  return {{printable(text("source.file").value_or("")), integer("source.line", 0).value_or(0),
           printable(text("source.function").value_or(""))}};
}

bool Entry::is_on(std::string_view key) const {
  const auto value = text(key);
  if (!value || means_off(*value)) return false;
  const std::string word = lower_case(trimmed(*value));
  if (word == "true" || word == "1" || word == "on" || word == "yes" || word.empty()) return true;
  throw InputError(
      fmt::format("{}: {} is neither true nor false", key_place(key), in_quotes(*value)));
}

std::optional<std::string_view> Entry::unimplemented_key() const {
  for (const DeckKey& key : kKeys) {
    if (key.implemented || !has(key.name)) continue;
    const auto* text = std::get_if<std::string>(&at(key.name));
    const bool is_default =
        text != nullptr && (key.name == "op" ? lower_case(*text) == "copy" : means_off(*text));
    if (!is_default) return key.name;
  }
  return {};
}

}  // namespace spatter
