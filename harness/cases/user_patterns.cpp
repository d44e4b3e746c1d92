#include "harness/cases/user_patterns.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "patterns/generators.hpp"
#include "patterns/read/deck.hpp"
#include "patterns/read/entry_pattern.hpp"
#include "patterns/read/input_file.hpp"
#include "patterns/read/matrix.hpp"
#include "text/text.hpp"

namespace spatter {
namespace {

using Options = std::map<std::string, std::string>;

constexpr double kMostShares = 1.02;  // they may have been rounded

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

std::string name_of_file(const std::filesystem::path& path) {
  return name_part(unpacked_name(path).stem().string());
}

// The overrides as they stand in names: "count:1000000" however the number was typed.
Options options_of(const Request& request) {
  const Entry& overrides = request.overrides;
  Options options;
  if (const auto& columns = request.selection.columns; !columns.empty())
    options["column"] = name_part(fmt::format("{}", fmt::join(columns, ",")));
  if (const auto& fills = request.selection.fills; !fills.empty())
    options["fill"] = fmt::format("{}", fmt::join(fills, ","));
  for (const auto& [key, value] : overrides.values()) {
    std::string& text = options[std::string(key)];
    if (key == "pattern-gather" || key == "pattern-scatter" || key == "offsets") {
      const auto file = request.file_of(key);
      text = file ? name_of_file(*file) : name_of_spec(*overrides.text(key));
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

const Kernel& kernel_of(const Entry& entry, const Kernel* chosen, bool has_bags) {
  const Kernel& kernel =
      chosen != nullptr ? *chosen : at_place(key_place("kernel"), [&]() -> const Kernel& {
        return find_kernel(entry.text("kernel").value_or(has_bags ? "GatherSum" : "Gather"));
      });
  if (std::ranges::count(user_benchmark().kernels, kernel.name) == 0)
    throw InputError(fmt::format("{} takes no pattern", kernel.name));
  const bool exchanges = entry.is_on("atomic-writes") && kernel.effect == Effect::kAssigns;
  return exchanges ? with_effect(kernel, Effect::kExchanges) : kernel;
}

class Collector {
 public:
  Collector(const Request& request, Remarks& remarks)
      : request_(request),
        remarks_(remarks),
        options_(options_of(request)),
        overrides_(request.overrides) {
    read_side_files();
    if (const auto file = request.file_of("offsets"))
      overrides_.replace("offsets", read_offsets(*file));
  }

  void add_deck(const std::filesystem::path& path) {
    const std::string deck = name_of_file(path);
    Reading reading;
    std::size_t number = 0;
    const bool has_other_lists =
        overrides_.has("pattern-gather") || overrides_.has("pattern-scatter");
    double shares = 0;
    for (Entry& entry : read_deck(path, request_.selection, &reading)) {
      const Place place{path, fmt::format(": entry {}", number)};
      at_place(place.for_error(), [&] {
        shares += entry.origin().share.value_or(0);
        if (shares > kMostShares)
          throw InputError(fmt::format("{}: the shares so far add up to {:.3g}, which is over 1",
                                       key_place("share"), shares));
      });
      add({.name = fmt::format("{}.{}", deck, number),
           .deck = deck,
           .entry = std::move(entry),
           .options = options_,
           .reading = has_other_lists ? Reading() : reading},
          place, kernels_or({nullptr}));
      ++number;
    }
    remarks_.notes.push_back(reading.summary);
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
    const bool is_of_files = !spec && !of_files_.values().empty();
    if (is_of_files) {
      user.entry = of_files_;
      user.reading = side_reading_;
    }
    const Options defaults = {{"count", std::to_string(is_of_files ? 1 : kDefaultCount)},
                              {"wrap", "1"}};
    for (const auto& [key, value] : defaults) {
      if (options_.contains(key) && options_.at(key) == value) user.options.erase(key);
    }
    const bool gathers = request_.overrides.has("pattern-gather");
    const bool scatters = request_.overrides.has("pattern-scatter");
    const Kernel* implied = nullptr;
    if (scatters)
      implied = &find_kernel(spec          ? "ScatterMulti"
                             : !gathers    ? "Scatter"
                             : is_of_files ? "GSAdd"
                                           : "GS");
    if (!scatters && gathers && spec) implied = &find_kernel("GatherMulti");
    add(user, {{}, "--pattern"}, kernels_or({implied}));
  }

  // y = A x gathers x by column; y = A' x adds into y by column. SpMV is the whole of y = A x.
  void add_matrix(const std::filesystem::path& path) {
    Reading reading;
    std::vector<Index> columns = read_matrix_columns(path, request_.selection, &reading);
    const Index nonzeros = std::ssize(columns);
    UserPattern matrix;
    matrix.name = name_part(unpacked_name(path).string());
    matrix.entry = entry_of_list(std::move(columns), reading.stored_bytes);
    matrix.options = options_;
    matrix.reading = reading;
    const bool has_bags = request_.given.contains("bag") || overrides_.has("offsets");
    const Kernel* const product = &find_kernel("SpMV");
    for (const Kernel* kernel : kernels_or({nullptr, &find_kernel("ScatterAdd"), product})) {
      UserPattern user = matrix;
      if (kernel != nullptr && kernel->effect == Effect::kSums && !has_bags)
        user.entry.set("offsets", cut_to_size(matrix_offsets(reading, nonzeros)));
      if (kernel == product && std::get<IndexList>(user.entry.at("pattern")).highest() <= INT32_MAX)
        user.entry.replace("index", "i32");
      add(user, {path}, {kernel});
    }
    remarks_.notes.push_back(reading.summary);
  }

  bool empty() const { return entries_.empty(); }

  std::vector<Case> cases() {
    std::vector<Case> all;
    for (Pending& pending : entries_) {
      const std::string place = pending.place.for_error();
      std::vector<std::string> warnings;
      try {
        all.push_back(at_place(
            place, [&] { return case_of(std::move(pending.user), pending.kernel, warnings); }));
      } catch (const std::bad_alloc&) {
        throw InputError(place + ": there is not enough memory to hold its indices");
      }
      for (const std::string& warning : warnings)
        remarks_.warnings.push_back(fmt::format("{}: {}", pending.place.for_warning(), warning));
    }
    return all;
  }

 private:
  struct Place {
    std::filesystem::path file;
    std::string within = {};

    std::string for_error() const { return file.string() + within; }
    // Result files keep their warnings, and get sent to others.
    std::string for_warning() const { return file.filename().string() + within; }
  };

  struct Pending {
    UserPattern user;
    Place place;
    const Kernel* kernel;  // null: the entry's own
  };

  void read_side_files() {
    std::vector<std::string_view> keys;
    std::vector<std::filesystem::path> files;
    for (const std::string_view key : {"pattern-gather", "pattern-scatter"}) {
      if (const auto file = request_.file_of(key)) {
        keys.push_back(key);
        files.push_back(*file);
      }
    }
    if (files.empty()) return;
    const Entry lists = read_lists(files, request_.selection, side_reading_);
    for (const std::string_view key : keys)
      overrides_.replace(key, lists.at(keys.size() == 1 ? "pattern" : key));
    for (const std::string_view key : {"count", "index"}) {
      if (lists.has(key)) of_files_.set(key, lists.at(key));
    }
    remarks_.notes.push_back(side_reading_.summary);
  }

  std::vector<const Kernel*> kernels_or(const std::vector<const Kernel*>& own) const {
    return request_.kernels.empty() ? own : request_.kernels;
  }

  // A matrix's rows end where --pattern-size ends its list.
  IndexList cut_to_size(const IndexList& offsets) const {
    const Index size = overrides_.integer("pattern-size", 0).value_or(0);
    if (size == 0 || size >= offsets.highest()) return offsets;
    return slice_of({.length = offsets.highest(), .offsets = offsets}, 0, size).offsets;
  }

  // No generator runs until all have been counted.
  void add(UserPattern user, const Place& place, const std::vector<const Kernel*>& kernels) {
    user.entry.override_with(overrides_);
    for (const Kernel* kernel : kernels) {
      at_place(place.for_error(), [&] { budget_.spend(user.entry); });
      entries_.push_back({user, place, kernel});
    }
  }

  // Whether flags make another loop of an entry than the one that its program was timed on.
  bool changes_the_loop(const UserPattern& user, const Kernel* chosen) const {
    const auto replaces = [&](const auto& flag) {
      const auto& [key, settings] = flag;
      const bool is_threads = key == "threads";
      if (!is_threads && settings.front().parameter->role != Role::kShape) return false;
      const std::string_view deck_key = is_threads ? "omp-threads" : key;
      const auto own = user.entry.text(deck_key);
      return own && std::ranges::any_of(settings, [&](const Setting& setting) {
               return setting.value->text != *own;
             });
    };
    return !user.options.empty() || std::ranges::any_of(request_.given, replaces) ||
           (chosen != nullptr &&
            user.entry.text("kernel").value_or(std::string(chosen->name)) != chosen->name);
  }

  Case case_of(UserPattern user, const Kernel* chosen, std::vector<std::string>& warnings) const {
    const Entry& entry = user.entry;
    const bool has_bag = entry.has("bag") || request_.given.contains("bag");
    Case c{&user_benchmark(), &kernel_of(entry, chosen, has_bag || entry.has("offsets"))};
    user.title = printable(entry.text("name").value_or(""));
    user.origin = entry.origin();
    if (user.origin.seconds && (user.origin.seconds == 0 || changes_the_loop(user, chosen)))
      user.origin.seconds.reset();
    user.pattern = pattern_of(entry, c.kernel->sides, warnings);
    user.pattern.has_one_list = c.kernel->sides.gathers && c.kernel->effect == Effect::kAdds &&
                                !entry.has("pattern-gather") && !entry.has("pattern-scatter");
    if (c.kernel->effect == Effect::kSums) {
      if (has_bag && entry.has("offsets"))
        throw InputError("'bag' and 'offsets' both say how long the rows are; give one of them");
      user.pattern.offsets = offsets_of(entry, user.pattern.length);
    } else if (user.options.erase("offsets") == 0 && entry.has("offsets") && chosen == nullptr) {
      throw InputError(
          fmt::format("{} means nothing for {}", key_place("offsets"), c.kernel->name));
    }
    if (const auto key = entry.unimplemented_key())
      c.refusal = key_place(*key) + " is not implemented";
    const auto take = [&](std::string_view deck_key, std::string_view key) {
      if (const auto text = entry.text(deck_key))
        at_place(key_place(deck_key), [&] { c.set(key, *text); });
    };
    take("vector-len", "vec");
    take("local-work-size", "block");
    for (const Parameter& parameter : all_parameters()) {
      if (parameter.role != Role::kShape) continue;
      take(parameter.key, parameter.key);
      if (c.takes(parameter) || c.text(parameter.key) == parameter.fallback) continue;
      if (chosen == nullptr)
        throw InputError(
            fmt::format("{} means nothing for {}", key_place(parameter.key), c.kernel->name));
      c.set(parameter.key, parameter.fallback);
    }
    c.runs = entry.integer("runs", 1, kMostRuns).value_or(0);
    c.deck_threads = static_cast<int>(entry.integer("omp-threads", 0, kMostThreads).value_or(0));
    if (entry.is_on("strong-scale")) c.set("scaling", "strong");
    if (const auto backend = entry.text("backend")) {
      c.backend = at_place(key_place("backend"), [&] { return backend_named(*backend); });
      if (is_serial(*backend) && !request_.backend) c.deck_threads = 1;
    }
    c.user = std::make_shared<const UserPattern>(std::move(user));
    return c;
  }

  const Request& request_;
  Remarks& remarks_;
  Options options_;
  Entry overrides_;  // with lists in place of the names of files
  Entry of_files_;   // the entry of those lists
  Reading side_reading_;
  GeneratorBudget budget_;
  std::vector<Pending> entries_;
};

}  // namespace

const Benchmark& user_benchmark() {
  return **std::ranges::find(all_benchmarks(), "", &Benchmark::pattern);
}

std::vector<Case> user_cases(const Request& request, Remarks& remarks) {
  Collector collector(request, remarks);
  for (const auto& path : request.decks) collector.add_deck(path);
  for (const std::string& spec : request.patterns) collector.add_pattern(spec);
  for (const auto& path : request.matrices) collector.add_matrix(path);
  if (collector.empty()) collector.add_pattern({});
  return collector.cases();
}

}  // namespace spatter
