#include "benchmarks/cases/user_patterns.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "patterns/deck.hpp"
#include "patterns/entry_pattern.hpp"
#include "patterns/generators.hpp"
#include "patterns/input_file.hpp"
#include "patterns/matrix_market.hpp"
#include "patterns/text.hpp"

namespace spatter {
namespace {

using Options = std::map<std::string, std::string>;

// Slashes and colons divide a name, so they cannot stand in one of its parts.
std::string name_part(std::string_view text) {
  std::string part = printable(text);
  std::ranges::replace_if(
      part, [](char c) { return c == '/' || c == ':'; }, '-');
  return part;
}

std::string name_of_spec(const std::string& spec) {
  return is_typed_list(spec) ? "list" : name_part(trimmed(spec));
}

// The overrides as they stand in names: "count:1000000" however the number was typed.
Options options_of(const Entry& overrides) {
  Options options;
  for (const auto& [key, value] : overrides.values()) {
    std::string& text = options[std::string(key)];
    if (key == "pattern-gather" || key == "pattern-scatter") {
      text = name_of_spec(*overrides.text(key));
    } else if (key == "compress" || key == "atomic-writes") {
      text = overrides.is_on(key) ? "1" : "0";
    } else if (key != "name") {
      text = fmt::format("{}", fmt::join(*overrides.integers(key), ","));
    }
  }
  options.erase("name");
  options.erase("atomic-writes");  // the kernel's name says it
  return options;
}

const Kernel& kernel_of(const Entry& entry, const Kernel* chosen) {
  const Kernel& kernel =
      chosen != nullptr ? *chosen : at_place(key_place("kernel"), [&]() -> const Kernel& {
        return find_kernel(entry.text("kernel").value_or("gather"));
      });
  if (kernel.fields != nullptr) throw InputError(fmt::format("{} takes no pattern", kernel.name));
  return entry.is_on("atomic-writes") && kernel.name == "Scatter" ? find_kernel("ScatterAtomic")
                                                                  : kernel;
}

std::optional<std::string> refusal_of(const Entry& entry, const Kernel& kernel) {
  if (const auto key = entry.unimplemented_key()) return key_place(*key) + " is not implemented";
  if (entry.is_on("atomic-writes") && kernel.sides.scatters &&
      kernel.operation == Operation::kAssign) {
    return fmt::format("key 'atomic-writes' is implemented for Scatter, not for {}", kernel.name);
  }
  return {};
}

class Collector {
 public:
  Collector(const Request& request, std::vector<std::string>& warnings)
      : request_(request), warnings_(warnings), options_(options_of(request.overrides)) {}

  void add_deck(const std::filesystem::path& path) {
    const std::string deck = name_part(unpacked_name(path).stem().string());
    std::size_t number = 0;
    for (Entry& entry : read_deck(path)) {
      add({.name = fmt::format("{}.{}", deck, number),
           .deck = deck,
           .entry = std::move(entry),
           .options = options_},
          fmt::format("{}: entry {}", path.string(), number), {nullptr});
      ++number;
    }
  }

  // With no `spec`, --pattern-gather and --pattern-scatter are the pattern.
  void add_pattern(const std::optional<std::string>& spec) {
    UserPattern user{.name = {}, .options = options_};
    if (spec) {
      user.name = name_of_spec(*spec);
      user.entry.set("pattern", *spec);
    }
    for (const char* key : {"pattern-gather", "pattern-scatter"}) {
      if (spec || !user.options.contains(key)) continue;
      user.name += (user.name.empty() ? "" : "_") + user.options.extract(key).mapped();
    }
    const Options defaults = {{"count", std::to_string(kDefaultCount)}, {"wrap", "1"}};
    for (const auto& [key, value] : defaults) {
      if (options_.contains(key) && options_.at(key) == value) user.options.erase(key);
    }
    const bool gathers = request_.overrides.has("pattern-gather");
    const bool scatters = request_.overrides.has("pattern-scatter");
    const char* implied = spec ? (scatters  ? "ScatterMulti"
                                  : gathers ? "GatherMulti"
                                            : "Gather")
                               : (!scatters ? "Gather"
                                  : gathers ? "GS"
                                            : "Scatter");
    add(user, "--pattern", {&find_kernel(implied)});
  }

  // y = A x gathers x by column; y = A' x adds into y by column.
  void add_matrix(const std::filesystem::path& path) {
    add({.name = name_part(unpacked_name(path).string()),
         .entry = entry_of_list(read_matrix_columns(path)),
         .options = options_},
        path.string(), {&find_kernel("Gather"), &find_kernel("ScatterAdd")});
  }

  std::vector<Case> cases;

 private:
  void add(UserPattern user, const std::string& place,
           const std::vector<const Kernel*>& own_kernels) {
    user.entry.override_with(request_.overrides);
    for (const Kernel* chosen : request_.kernels.empty() ? own_kernels : request_.kernels) {
      std::vector<std::string> warnings;
      try {
        at_place(place, [&] { cases.push_back(case_of(user, chosen, warnings)); });
      } catch (const std::bad_alloc&) {
        throw InputError(place + ": there is not enough memory to hold its indices");
      }
      for (const std::string& warning : warnings)
        warnings_.push_back(fmt::format("{}: {}", place, warning));
    }
  }

  Case case_of(UserPattern user, const Kernel* chosen, std::vector<std::string>& warnings) {
    const Entry& entry = user.entry;
    Case c{.kernel = &kernel_of(entry, chosen)};
    user.title = printable(entry.text("name").value_or(""));
    user.pattern = pattern_of(entry, c.kernel->sides, warnings);
    count_generated(user);
    c.refusal = refusal_of(entry, *c.kernel);
    const Index vec = entry.integer("vector-len", 0).value_or(0);
    c.vec = at_place(key_place("vector-len"), [&] { return checked_vec(vec); });
    c.block = entry.integer("local-work-size", 0, kLargestBlock).value_or(0);
    c.runs = entry.integer("runs", 1, kMostRuns).value_or(kDefaultRuns);
    c.threads = static_cast<int>(entry.integer("omp-threads", 0, kMostThreads).value_or(0));
    c.strong_scaling = entry.is_on("strong-scale");
    if (const auto backend = entry.text("backend")) {
      c.backend = at_place(key_place("backend"), [&] { return backend_named(*backend); });
      if (lower_case(*backend) == "serial" && !request_.backend) c.threads = 1;
    }
    c.user = std::make_shared<const UserPattern>(std::move(user));
    return c;
  }

  // A few bytes of generator can stand for gigabytes, so the limit is on their sum.
  void count_generated(const UserPattern& user) {
    for (const char* key : {"pattern", "pattern-gather", "pattern-scatter"}) {
      if (user.entry.has(key) && std::holds_alternative<std::string>(user.entry.at(key)))
        generated_ += user.pattern.length;
    }
    if (generated_ > 2 * kMostIndices) {
      throw InputError(fmt::format("the generators so far are past the limit of {} indices in all",
                                   2 * kMostIndices));
    }
  }

  const Request& request_;
  std::vector<std::string>& warnings_;
  Options options_;
  Index generated_ = 0;
};

}  // namespace

std::vector<Case> user_cases(const Request& request, std::vector<std::string>& warnings) {
  Collector collector(request, warnings);
  for (const auto& path : request.decks) collector.add_deck(path);
  for (const std::string& spec : request.patterns) collector.add_pattern(spec);
  for (const auto& path : request.matrices) collector.add_matrix(path);
  if (collector.cases.empty()) collector.add_pattern({});
  return std::move(collector.cases);
}

}  // namespace spatter
