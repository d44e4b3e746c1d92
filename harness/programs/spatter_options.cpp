#include "harness/programs/spatter_options.hpp"

#include <fmt/format.h>
#include <getopt.h>

#include "patterns/read/entry_pattern.hpp"
#include "text/input_error.hpp"
#include "text/number.hpp"
#include "text/text.hpp"
#include "text/version.hpp"

// Scripts rely on the habits of getopt_long, which Spatter uses: -s5, -pFILE=x, shortened names.
namespace spatter {
namespace {

using Text = const std::string&;

constexpr std::string_view kHelp =
    R"(Examples:
  spatter -pUNIFORM:8:1 -l 16777216
  mpirun -n 64 spatter -f app.json -t 1
  mpirun -n 64 spatter -pFILE=app.json -q3
  spatter -l 4194304 -s 2 -k scatter -v 4

Runs the command lines of Spatter 2.1, Spatter 1.x and the Spatter paper.

With a pattern or a deck (-p, -f, -g or -u) it prints Spatter 2.1's table. Flags override a deck.
  -p, --pattern SPEC         a list or a generator
  -f, --file FILE            a deck
  -k, --kernel NAME          gather (default), scatter, gs, multigather, multiscatter, scatteradd
  -g, --pattern-gather SPEC  the source side of gs, or multigather's inner list
  -u, --pattern-scatter SPEC the target side of gs, or multiscatter's inner list
  -l, --count N              repeats (1024)
  -d, --delta N[,N...]       shift between repeats (8); -x and -y for the sides of gs
  -w, --wrap N               lists' worth of the dense side (1)
  -j, --pattern-size N       keep the first N indices
  -e, --boundary N           take the indices modulo N
  -c, --compress             renumber 4 KiB pages in order of first use
  -s[N], --random[=N]        give each repeat a random base
  -r, -R, --runs N           passes (10); the fastest is reported
  -z, --local-work-size N    work items in a block (tuned)
  -n, --name TEXT            shown by -v 2
  -a, --aggregate            quartiles and harmonic mean of the entries
  -v, --verbosity N          0: the table alone; 2: each entry with its expanded pattern
      --atomic-writes        scatter by atomic exchange
      --strong-scale         under MPI each rank takes a slice of the pattern
      --dense-buffers, --atomic-thread-fence   always so

With -pFILE=x.json it prints Spatter 1.x's rows, one for each rank, and takes the same flags but:
  -u 0|1                     1 is --strong-scale
  -q3                        no heading either

With no pattern, it takes the paper's flags, and prints a row for each run, in MiB/s.
  -l, --generic-len N        elements (required)
  -s, --sparsity N           stride (1)
  -k, --kernel-name NAME     gather (default), scatter or sg
  -v, --vector-len N         elements a work item moves (tuned)
  -z, --local-work-size N    work items in a block (tuned)
  -y, --random               shuffle the indices
  -R, --runs N               runs (10)
  -W, --worksets N           copies of the buffers (enough for cold caches)
      --op COPY|ACCUM        ACCUM adds in a scatter

In both:
  -b, --backend NAME         openmp, serial, opencl or cuda (CUDA if there is a card, else OpenMP)
  -t, --omp-threads N        threads (one for each allowed core)
  -q[N]                      no preamble, and no word of what was guessed
      --device NUMBER|NAME, --impl NAME, --numa-node N   as in spatter_bench
      --validate             always so
)";

struct Flag {
  char letter;       // 0 for none
  const char* name;  // null for none
  int takes;         // getopt's no_argument, required_argument or optional_argument
  std::function<void(Text)> set;
};
using Flags = std::vector<Flag>;

void already_so(Text /*value*/) {}

[[noreturn]] void refuse_old_h(Text pattern) {
  throw InputError(fmt::format("Spatter 1.x's -hPATTERN is now -u, so type -u{}; -h is the help",
                               printable(shell_word(pattern))));
}

// Spatter 2.1's way of asking for all the threads is to ask for too many.
void set_threads(SpatterOptions& o, Text text) {
  if (parse_integer(text) <= kMostThreads) return o.request.set("threads", text);
  o.request.given.erase("threads");
  o.warnings.push_back(
      fmt::format("-t{} is past the limit of {} threads, so OMP_NUM_THREADS, or else one for each "
                  "core, is used",
                  text, kMostThreads));
}

Flags shared_flags(SpatterOptions& o) {
  Request& r = o.request;
  return {
      {0, "help", no_argument, [&](Text) { o.answer = kHelp; }},
      {'h', nullptr, optional_argument,
       [&](Text t) {
         if (!t.empty()) refuse_old_h(t);
         o.answer = kHelp;
       }},
      {0, "version", no_argument,
       [&](Text) { o.answer = fmt::format("spatter (spatter_bench) {}\n", version()); }},
      {'b', "backend", required_argument, [&](Text t) { r.set_backend(t); }},
      {'t', "omp-threads", required_argument, [&](Text t) { set_threads(o, t); }},
      {'k', "kernel-name", required_argument, [&](Text t) { r.kernels = {&find_kernel(t)}; }},
      {'z', "local-work-size", required_argument, [&](Text t) { r.set("block", t); }},
      {'R', "runs", required_argument, [&](Text t) { r.runs = parse_integer(t, 1, kMostRuns); }},
      {'q', "no-print-header", optional_argument,
       [&](Text t) {
         o.verbosity = 0;
         o.quiet = std::strtol(t.c_str(), nullptr, 10);
       }},
      {0, "device", required_argument, [&](Text t) { o.device = t; }},
      {0, "impl", required_argument, [&](Text t) { r.set("impl", t); }},
      {0, "numa-node", required_argument,
       [&](Text t) { o.numa_node = parse_integer(t, 0, 1 << 20); }},
      {0, "validate", no_argument, already_so},
  };
}

Flags pattern_flags(SpatterOptions& o) {
  Request& r = o.request;
  const auto key = [&](char letter, const char* name, int takes = required_argument,
                       const std::string& implied = "1") {
    return Flag{letter, name, takes, [&r, name, takes, implied](Text t) {
                  r.overrides.replace(name, t.empty() && takes != required_argument ? implied : t);
                }};
  };
  const auto not_implemented = [](Text t) {
    if (t != "0" && lower_case(t) != "copy") throw InputError("it is not implemented");
  };
  const auto strong_scale = [&](Text t) {
    r.set("scaling", t.empty() || parse_integer(t) > 0 ? "strong" : "weak");
  };
  const auto scatter_or_scale = [&o, &r, strong_scale](Text t) {
    const bool is_number = !t.empty() && t.find_first_not_of("0123456789") == std::string::npos;
    if (o.is_version_1 && is_number) return strong_scale(t);
    r.overrides.replace("pattern-scatter", t);
  };
  // Spatter 1.x does allocate it.
  const auto shared_memory = [&o, not_implemented](Text t) {
    if (o.is_version_1) return not_implemented(t);
    if (parse_integer(t, 0) > 0)
      o.warnings.emplace_back("-m has no effect, here or in Spatter 2.1: no kernel allocates it");
  };
  return {
      {'p', "pattern", required_argument,
       [&](Text t) {
         if (lower_case(t).starts_with("file=")) return void(r.decks.emplace_back(t.substr(5)));
         r.patterns = {t};
       }},
      {'f', "file", required_argument, [&](Text t) { r.decks.emplace_back(t); }},
      {'r', "nruns", required_argument, [&](Text t) { r.runs = parse_integer(t, 1, kMostRuns); }},
      {'v', "verbosity", required_argument,
       [&](Text t) { o.verbosity = static_cast<int>(parse_integer(t, 0, 9)); }},
      {'a', "aggregate", no_argument, [&](Text) { o.aggregates = true; }},
      {0, "strong-scale", optional_argument, strong_scale},
      {0, "dense-buffers", no_argument, already_so},
      {0, "atomic-thread-fence", no_argument, already_so},
      {'m', "shared-memory", required_argument, shared_memory},
      {'o', "op", required_argument, not_implemented},
      key('g', "pattern-gather"),
      key(0, "pattern-scatter"),
      {'u', nullptr, required_argument, scatter_or_scale},
      key('l', "count"),
      key('d', "delta"),
      key('x', "delta-gather"),
      key('y', "delta-scatter"),
      key('w', "wrap"),
      key('j', "pattern-size"),
      key('e', "boundary"),
      key('n', "name"),
      key('c', "compress", no_argument),
      key(0, "atomic-writes", optional_argument),
      key('s', "random", optional_argument, std::to_string(kDefaultSeed)),
  };
}

Flags paper_flags(Request& r, bool& accumulates) {
  return {
      {'l', "generic-len", required_argument, [&](Text t) { r.set("elements", t); }},
      {'s', "sparsity", required_argument, [&](Text t) { r.set("stride", t); }},
      {'v', "vector-len", required_argument, [&](Text t) { r.set("vec", t); }},
      {'y', "random", no_argument, [&](Text) { r.set("rand", "100"); }},
      {'W', "worksets", required_argument, [&](Text t) { r.set("worksets", t); }},
      {'o', "op", required_argument,
       [&](Text t) {
         accumulates = lower_case(t) == "accum";
         if (!accumulates && lower_case(t) != "copy")
           throw InputError(in_quotes(t) + " is neither COPY nor ACCUM");
       }},
  };
}

bool names_a_pattern(Text argument) {
  if (argument.starts_with("--"))
    return argument.starts_with("--pat") || argument.starts_with("--fi");
  const std::size_t letter = argument.find_first_not_of("ac", 1);
  return argument.starts_with('-') && letter != std::string::npos &&
         std::string_view("pfgu").find(argument[letter]) != std::string_view::npos;
}

bool names_deck_as_version_1(const std::vector<std::string>& arguments) {
  std::string before;
  for (const std::string& argument : arguments) {
    const std::string word = lower_case(argument);
    const std::size_t letter = std::min(word.find_first_not_of("ac", 1), word.size());
    if ((word.starts_with("file=") && (before == "-p" || before == "--pattern")) ||
        (word.starts_with('-') && word.substr(letter).starts_with("pfile=")) ||
        word.starts_with("--pattern=file="))
      return true;
    before = argument;
  }
  return false;
}

// spatter_bench would take the second list as a sign of a Multi kernel.
void default_to_gather(SpatterOptions& o) {
  Request& r = o.request;
  const bool scatters = r.overrides.has("pattern-scatter");
  if (!r.kernels.empty() || r.patterns.empty() || !r.decks.empty() ||
      (!scatters && !r.overrides.has("pattern-gather")))
    return;
  r.kernels = {&find_kernel("Gather")};
  o.warnings.push_back(fmt::format(
      "without -k the kernel is gather, as in Spatter 2.1, and does not use {}; add -k {}",
      scatters ? "-u" : "-g", scatters ? "multiscatter" : "multigather"));
  Entry others;
  for (const auto& [key, value] : r.overrides.values()) {
    if (key != "pattern-gather" && key != "pattern-scatter") others.set(key, value);
  }
  r.overrides = others;
}

void read_flags(const Flags& flags, std::vector<std::string>& arguments) {
  constexpr int kFirstCode = 256;
  std::string letters = ":";
  std::vector<option> names;
  std::map<int, const Flag*> by_code;
  for (const Flag& flag : flags) {
    if (flag.letter != 0) letters.append(1, flag.letter).append(flag.takes, ':');
    const int code = flag.letter != 0 ? flag.letter : kFirstCode + static_cast<int>(names.size());
    if (flag.name != nullptr) names.push_back({flag.name, flag.takes, nullptr, code});
    by_code[code] = &flag;
  }
  names.push_back({});
  std::string program = "spatter";
  std::vector<char*> words = {program.data()};
  for (std::string& argument : arguments) words.push_back(argument.data());
  const int count = static_cast<int>(words.size());
  optind = 0;
  for (int code = 0;
       (code = getopt_long(count, words.data(), letters.c_str(), names.data(), nullptr)) != -1;) {
    if (code == '?' || code == ':') {
      const bool is_letter = optopt > 0 && optopt < kFirstCode &&
                             !std::string_view(words[optind - 1]).starts_with("--");
      const std::string word =
          is_letter ? std::string{'-', static_cast<char>(optopt)} : words[optind - 1];
      throw InputError(
          fmt::format("{} {}; see spatter --help", in_quotes(word),
                      code == ':' ? "needs a value" : "is not a flag of this command line"));
    }
    const Flag& flag = *by_code.at(code);
    if (code == 'h' && optarg == nullptr && optind < count && words[optind][0] != '-')
      refuse_old_h(words[optind]);
    at_place(flag.letter != 0 ? fmt::format("-{}", flag.letter) : fmt::format("--{}", flag.name),
             [&] { flag.set(optarg != nullptr ? optarg : ""); });
  }
  if (optind < count)
    throw InputError(
        fmt::format("unexpected argument {}; see spatter --help", in_quotes(words[optind])));
}

}  // namespace

SpatterOptions parse_spatter_options(std::vector<std::string> arguments) {
  SpatterOptions options;
  Request& request = options.request;
  options.is_paper = std::ranges::none_of(arguments, names_a_pattern);
  options.is_version_1 = names_deck_as_version_1(arguments);
  bool accumulates = false;
  Flags flags = shared_flags(options);
  std::ranges::move(options.is_paper ? paper_flags(request, accumulates) : pattern_flags(options),
                    std::back_inserter(flags));
  read_flags(flags, arguments);
  request.allocators = {&default_allocator()};
  default_to_gather(options);
  if (options.answer || !options.is_paper) return options;

  if (!request.given.contains("elements"))
    throw InputError(
        "give a pattern (-p), a deck (-f) or a number of elements (-l); see spatter --help");
  if (request.kernels.empty()) request.kernels = {&find_kernel("Gather")};
  const Sides sides = request.kernels[0]->sides;
  if (sides.nested || (!sides.gathers && !sides.scatters))
    throw InputError("-k: without a pattern the kernel is gather, scatter or sg");
  if (accumulates && sides.gathers)
    throw InputError("--op ACCUM is implemented for -k scatter only");
  if (accumulates) request.kernels = {&find_kernel("ScatterAdd")};
  return options;
}

}  // namespace spatter
