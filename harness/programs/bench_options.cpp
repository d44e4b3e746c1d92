#include "harness/programs/bench_options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/cases/sweeps.hpp"
#include "harness/explain/subject.hpp"
#include "harness/programs/library_options.hpp"
#include "patterns/read/entry_pattern.hpp"
#include "text/columns.hpp"
#include "text/input_error.hpp"
#include "text/number.hpp"
#include "text/text.hpp"

namespace spatter {
namespace {

using Text = const std::string&;

constexpr std::string_view kExamples = R"(Examples:
  spatter_bench --sweep=quick                                  what this machine does, in brief
  spatter_bench --benchmark_out=r.json --resume                the standard sweep, or what is left
  spatter_bench --benchmark_filter=Gather/CUDA                 one kernel on one backend
  spatter_bench --kernel=scatter --stride=1,8 --rand=0,100     a sweep of your own
  spatter_bench --pattern=UNIFORM:8:4:NR --count=1e6           one of Spatter's patterns
  spatter_bench --deck=app.json --matrix=A.mtx                 your program's indices
  spatter_bench --deck=edges.npy --kernel=GSAdd --fields=3 --index=i32 --explain
  spatter_bench --deck=edge_index.npy --as=pairs --explain     out[target] += x[source]
  mpirun -n 64 spatter_bench --deck=app.json --scaling=strong  on a cluster

Measures gather, scatter and bank conflicts on OpenMP, OpenCL and CUDA.
Lists take commas. Sizes may be typed 4194304, 4Mi, 2^22 or 1e6.
)";

constexpr std::string_view kExitCodes =
    "Exit codes: 0 done, 1 a case or the output failed, 2 bad input or nothing to measure, 130 "
    "Ctrl-C.";

class Parser : Flags {
 public:
  Parser(BenchOptions& options, std::span<const BackendKind> backends)
      : Flags("spatter_bench"), o_(options), r_(options.request), backends_(backends) {
    add_sweep_flags();
    add_shape_flags();
    add_pattern_flags();
    add_run_flags();
    add_device_flags();
    add_library_flags(*this, o_.library, is_dry_run_);
  }

  void read(const Words& arguments) {
    const Words others = parse(arguments);
    std::vector<std::string_view> kernels;
    for (const Kernel* kernel : all_kernels()) kernels.push_back(kernel->name);
    o_.answer = answer(std::string(kExamples) +
                           wrapped("Kernels: ", fmt::format("{}", fmt::join(kernels, ", ")), 9),
                       kExitCodes);
    if (!o_.answer && !others.empty()) {
      throw InputError(fmt::format("unexpected argument {}; a file goes after --deck or --matrix",
                                   in_quotes(others.front())));
    }
    if (!is_dry_run_) return;
    o_.library.exact_passes = o_.library.repetitions = 1;
    o_.library.warmup_seconds = 0;
  }

 private:
  template <class Value, class Parse>
  void add_list(const std::string& names, const char* value, const char* help,
                std::vector<Value>& list, Parse convert) {
    add(names, value, help, [&list, convert](Text text) {
      for (const std::string_view item : split(text, ',')) list.push_back(convert(item));
    });
  }

  void add_parameters(std::initializer_list<Role> roles) {
    for (const Parameter& p : all_parameters()) {
      if (std::ranges::count(roles, p.role) == 0) continue;
      const std::string names = p.flag() + (p.alias.empty() ? "" : fmt::format(",--{}", p.alias));
      const auto set = [this, &p](Text text) {
        if (!p.takes_list) return r_.set(p.key, text);
        for (const std::string_view item : split(text, ',')) r_.add(p.key, item);
      };
      const std::string value = fmt::format("{}{}", p.value_help, p.takes_list ? ",..." : "");
      if (p.implied.empty()) {
        add(names, value, std::string(p.help), set);
      } else {
        add_optional(names, value, std::string(p.help), std::string(p.implied), set);
      }
    }
  }

  void add_sweep_flags() {
    start_group("What to measure (any axis replaces the sweep by the product of the axes)");
    add("--sweep", fmt::format("{}", fmt::join(sweep_names(), "|")), "The set of cases (standard)",
        [&](Text t) { r_.sweep = t; });
    add_list("--kernel,--kernel-name", "NAME,...",
             "Only these kernels; for a deck, in place of its own", r_.kernels,
             [](std::string_view item) { return &find_kernel(item); });
    add_parameters({Role::kAxis, Role::kPattern});
  }

  void add_shape_flags() {
    start_group("What an index moves (for every pattern; a deck's keys too)");
    add_parameters({Role::kShape});
  }

  void add_key(const char* key, const char* value, const char* help) {
    add(fmt::format("--{}", key), value, help,
        [this, key](Text t) { r_.overrides.replace(key, t); });
  }

  void add_pattern_flags() {
    start_group("Your own patterns (a deck's keys are flags, which override them)");
    add("--deck", "FILE", "A Spatter deck, or a list of indices (.sbin, .npy, text)",
        [&](Text t) { r_.decks.emplace_back(t); });
    add("--pattern", "SPEC", "0,4,8 or UNIFORM:8:4, MS1:8:4:32, LAPLACIAN:2:1:100, XKP:64",
        [&](Text t) { r_.patterns.push_back(t); });
    add("--matrix", "FILE", "Matrix Market, SciPy or edges: y = Ax and its transpose",
        [&](Text t) { r_.matrices.emplace_back(t); });
    add("--as", "list|cells|pairs",
        "What a table is: every number an index; each row an edge, cell or bag; each row a source "
        "and a target",
        [&](Text t) {
          r_.selection.meaning = Meaning(1 + position_among(t, {"list", "cells", "pairs"}));
        });
    add_switch("--header", "A table's first row is a header, though it is made of numbers",
               r_.selection.has_header);
    add_list("--column", "N|NAME,...", "Of an index table: the columns to take, from 1",
             r_.selection.columns, [](std::string_view item) { return std::string(item); });
    add_list("--fill", "VALUE,...", "Of an index table: a padding value to drop",
             r_.selection.fills, [](std::string_view item) { return parse_integer(item); });
    add_key("pattern-gather", "SPEC|FILE",
            "The source side of GS or GSAdd, or GatherMulti's inner list");
    add_key("pattern-scatter", "SPEC|FILE",
            "The target side of GS or GSAdd, or ScatterMulti's inner list");
    add_key("offsets", "FILE", "Where each row of a sum starts in the list, and the last one ends");
    add_key("count", "N", "Repeats of the list (1024)");
    add_key("delta", "N,...", "Shift from one repeat to the next (8); a list is cyclic");
    add_key("delta-gather", "N,...", "The same for the source side of GS");
    add_key("delta-scatter", "N,...", "The same for the target side of GS");
    add_key("wrap", "N", "Lists' worth of the dense side (1)");
    add_key("pattern-size", "N", "Keep the first N indices");
    add_key("boundary", "N", "Take the indices modulo N");
    add_key("name", "TEXT", "A note for each row's label");
    add_optional("--compress", " ", "Renumber 4 KiB pages in order of first use", "1",
                 [&](Text t) { r_.overrides.replace("compress", t); });
    add_optional("--atomic-writes", " ", "Scatter by atomic exchange", "1",
                 [&](Text t) { r_.overrides.replace("atomic-writes", t); });
    add_optional("--random", "[=SEED]", "Give each repeat a random base",
                 std::to_string(kDefaultSeed), [&](Text t) { r_.overrides.replace("random", t); });
    add("--export-deck", "FILE", "Write the selected patterns as a Spatter 2 deck, and run nothing",
        [&](Text t) { o_.export_deck = t; });
    add_switch("--explain", "Name what limits them, and time what would help", o_.explains);
    add("--export-permutations", "FOLDER", "Save --explain's reorderings as .npy, and run nothing",
        [&](Text t) { o_.export_permutations = t; });
  }

  void add_run_flags() {
    start_group("How to run");
    add_parameters({Role::kRun});
    add_list("--allocator", "NAME,...", "default, padded or offset (all)", r_.allocators,
             [](std::string_view item) {
               std::vector<std::string_view> names;
               for (const Allocator& allocator : all_allocators()) names.push_back(allocator.name);
               return &all_allocators()[position_among(item, names)];
             });
    add("--numa-node", "N", "Bind threads and memory to one node",
        [&](Text t) { o_.numa_node = parse_integer(t, 0, 1 << 20); });
    add("--runs,--nruns", "N", "Least number of passes (16)",
        [&](Text t) { r_.runs = parse_integer(t, 1, kMostRuns); });
    add_switch("--resume", "Keep the cases that --benchmark_out holds; run the rest", o_.resumes);
    add_switch("--notes", "Show in the table what the tuner picked", o_.shows_all_notes);
    add_switch("--take-turns", "Time cases as standard input asks, for ab", o_.takes_turns);
  }

  void add_per_backend(PerBackend& target, const char* value, const char* help) {
    add(target.flag, value, help, [this, &target](Text t) {
      PerBackend more = PerBackend::parse(target.flag, t, backends_);
      more.named.merge(target.named);
      if (!more.bare) more.bare = target.bare;
      target = more;
    });
  }

  void add_device_flags() {
    start_group(
        "Devices (--device, --stream and --tdp take a value for each backend: "
        "--tdp=OpenMP:105,CUDA:300)");
    add("--backend", "NAME", "Only openmp, opencl, cuda, or serial (one thread)",
        [&](Text t) { r_.set_backend(t); });
    add_switch("--list-devices", "Print each backend's devices", o_.lists_devices);
    add_per_backend(o_.devices.device, "NUMBER|NAME", "By number, or by part of its name");
    add_per_backend(o_.devices.stream, "MB/s|FILE",
                    "Your own baseline, or the output of STREAM or BabelStream");
    add_per_backend(o_.devices.tdp, "WATTS", "Nominal power of a node's CPUs, or of a card");
    add("--energy", "auto|measured|tdp|off", "Where bytes per joule come from (auto)", [&](Text t) {
      o_.devices.energy =
          static_cast<EnergyMode>(position_among(t, {"auto", "measured", "tdp", "off"}));
    });
  }

  BenchOptions& o_;
  Request& r_;
  std::span<const BackendKind> backends_;
  bool is_dry_run_ = false;
};

}  // namespace

BenchOptions parse_bench_options(const std::vector<std::string>& arguments,
                                 std::span<const BackendKind> backends) {
  BenchOptions options;
  Parser(options, backends).read(arguments);
  if (options.answer) return options;
  if (options.export_permutations && !options.explains)
    throw InputError("--export-permutations needs --explain");
  if (options.explains && (options.takes_turns || options.resumes)) {
    throw InputError(
        fmt::format("--explain cannot go with {}", options.resumes ? "--resume" : "--take-turns"));
  }
  if (options.explains) explain::ask_as_given(options.request, options.library);
  return options;
}

}  // namespace spatter
