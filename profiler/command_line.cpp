#include "profiler/command_line.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>

#include "patterns/input_error.hpp"
#include "patterns/number.hpp"
#include "patterns/text.hpp"
#include "profiler/launch_file.hpp"

namespace spatter::profiler {
namespace {

constexpr const char* kIntroduction =
    R"(Profiles how CUDA kernels access memory by interpreting their PTX, with no GPU.

Examples:
  spatter_profile run --json app.profile.json -- ./app input     a whole program: see run --help
  spatter_profile gemm.cu --list
  spatter_profile gemm.ptx --kernel gemm --grid 2,8 --block 32,8 --arg 0=64 --json gemm.json
  spatter_profile spmv.cu --launches spmv.json --export-deck deck.json
)";

constexpr const char* kFooter = R"(Arguments (--list shows a kernel's):
  --arg 0=64           a number
  --arg 3=@idx.npy     a buffer's contents, from a .npy or raw file
  --arg 1=A            a name for a buffer; 1=A@a.npy gives both
  --arg 2+8=f32:0.5    the member at byte 8 of a struct, here with its type
  --arg table=@t.bin   a __constant__ or __device__ variable
A pointer needs no argument, nor does a number that decides no address and no branch.

Exit codes: 0 done; 1 a kernel failed or passed a budget, or a result could not be written;
2 bad usage or input; 130 interrupted.)";

constexpr const char* kRunIntroduction =
    R"(Runs a CUDA program with no GPU, and profiles how its kernels access memory.

Examples:
  nvcc -cudart shared -lineinfo -g app.cu -o app
  spatter_profile run --json app.profile.json --export-deck app.json -- ./app input
  spatter_profile run --kernel spmv --launch-skip 2 --launch-count 1 --stop -- ./app input
)";

constexpr const char* kRunFooter =
    R"(Launches that are not chosen still run, so that the program gets its results.

Exit codes: 0 done; 1 the program or a kernel failed, or a result could not be written;
2 bad usage, or a program that cannot be run here; 130 interrupted.)";

// An option whose text `read` takes, with the option's name in front of its errors.
template <class Read>
CLI::Option* add_parsed(CLI::App& app, const std::string& name, const std::string& type,
                        const std::string& help, Read read) {
  const auto callback = [=](const std::string& text) { at_place(name, [&] { read(text); }); };
  return app.add_option_function<std::string>(name, callback, help)->type_name(type);
}

CLI::Option* add_file(CLI::App& app, const std::string& name, const std::string& help,
                      std::string& file) {
  return add_parsed(app, name, "FILE", help, [&file](const std::string& text) {
    if (text.empty()) throw InputError("the file's name is empty");
    file = text;
  });
}

std::vector<CLI::Option*> add_launch_options(CLI::App& app, LaunchRequest& launch,
                                             std::vector<std::string>& arguments) {
  using Text = const std::string&;
  return {add_parsed(app, "--grid", "X[,Y[,Z]]", "Blocks in the grid",
                     [&](Text text) { launch.grid = parse_dimensions(text); }),
          add_parsed(app, "--block", "X[,Y[,Z]]", "Threads in a block",
                     [&](Text text) { launch.block = parse_dimensions(text); }),
          add_parsed(app, "--shared", "BYTES", "Dynamic shared memory (0)",
                     [&](Text text) { launch.shared_bytes = parse_integer(text, 0); }),
          app.add_option("--arg", arguments, "An argument; see below")
              ->type_name("POSITION=VALUE")
              ->allow_extra_args(false)};
}

std::vector<CLI::Option*> add_profile_options(CLI::App& app, Command& command) {
  using Text = const std::string&;
  Settings& settings = command.settings;
  return {
      add_file(app, "--json", "Write the profile as JSON; - is standard output", command.json_file),
      add_file(app, "--export-deck", "Write each buffer's accesses as a Spatter deck",
               command.deck_file),
      add_parsed(app, "--frequent", "VISITS", "Visits that make a region frequent (2)",
                 [&](Text text) { settings.frequent_visits = parse_integer(text, 2); }),
      add_parsed(app, "--set-aside", "BYTES", "L2 cache that the window may take (30Mi, an A100's)",
                 [&](Text text) { settings.set_aside_bytes = parse_integer(text, kRegionBytes); }),
      add_parsed(app, "--max-steps", "COUNT", "Warp instructions that one block may run (1e8)",
                 [&](Text text) { settings.step_budget = parse_integer(text, 1); }),
      add_parsed(app, "--max-memory", "BYTES",
                 "Memory for buffers, registers and counts (" +
                     std::to_string(settings.memory_budget >> 30) + "Gi)",
                 [&](Text text) { settings.memory_budget = parse_integer(text, 1); })};
}

// False once --help or --version has been printed.
bool parse(CLI::App& app, int argc, const char* const* argv) {
  try {
    app.parse(argc, argv);
    return true;
  } catch (const CLI::Success& request) {
    app.exit(request);
    return false;
  } catch (const CLI::ParseError& error) {
    throw InputError(printable(error.what()) + " (see --help)");
  }
}

std::optional<Command> parse_run(int argc, const char* const* argv) {
  using Text = const std::string&;
  Command command;
  RunRequest& run = command.run;
  command.settings.memory_budget *= 3;  // The device gets a third.
  CLI::App app(kRunIntroduction, "spatter_profile run");
  app.footer(kRunFooter);
  app.positionals_at_end();
  app.add_option("program", command.program, "The program and its arguments, after --")
      ->type_name("WORD")
      ->required();
  app.add_option("--kernel", run.kernels,
                 "Choose kernels by part of the name, or by --list's number")
      ->type_name("NAME")
      ->allow_extra_args(false);
  add_parsed(app, "--launch-skip", "COUNT", "Pass over the first launches of those kernels (0)",
             [&](Text text) { run.launch_skip = parse_integer(text, 0); });
  const CLI::Option* count =
      add_parsed(app, "--launch-count", "COUNT", "Profile no more launches than this",
                 [&](Text text) { run.launch_count = parse_integer(text, 1); });
  app.add_flag("--stop", run.stops, "End the program once --launch-count is reached");
  app.add_flag("--profiler-calls", run.follows_profiler_calls,
               "Choose only launches between cudaProfilerStart and Stop");
  add_profile_options(app, command);
  // CLI11 would take a program's "[a,b]" for a list, so it sees no more than the program's name.
  const char* const* words = std::find(argv, argv + argc, std::string_view("--"));
  const char* const* arguments = words + std::min<std::ptrdiff_t>(2, argv + argc - words);
  if (!parse(app, static_cast<int>(arguments - argv), argv)) return std::nullopt;
  command.program.insert(command.program.end(), arguments, argv + argc);
  if (run.stops && !*count) throw InputError("--stop needs --launch-count");
  command.input = command.program[0];
  command.settings.keeps_trace = !command.deck_file.empty();
  return command;
}

}  // namespace

std::optional<Command> parse_command_line(int argc, const char* const* argv) {
  // An executable that is called run can still be listed, or profiled kernel by kernel.
  const auto has = [&](std::string_view option) {
    return std::any_of(argv, std::find(argv, argv + argc, std::string_view("--")),
                       [&](std::string_view word) { return word.starts_with(option); });
  };
  if (argc > 1 && argv[1] == std::string_view("run") && !has("--list") && !has("--grid") &&
      !has("--launches")) {
    return parse_run(argc - 1, argv + 1);
  }
  Command command;
  std::vector<std::string> arguments;
  CLI::App app(kIntroduction, "spatter_profile");
  app.footer(kFooter);
  app.set_version_flag("--version", "spatter_profile " SPATTER_VERSION);
  app.add_option("input", command.input, "PTX, cuobjdump's text, a .cu file or an executable")
      ->type_name("FILE")
      ->required();
  app.add_option("--nvcc-option", command.nvcc_options,
                 "An option for nvcc, as in --nvcc-option=-DN=64")
      ->type_name("OPTION")
      ->allow_extra_args(false);
  CLI::Option* list =
      app.add_flag("--list", command.lists, "Show the kernels and their parameters");
  const CLI::Option* print = app.add_flag("--print-ptx", command.prints_ptx,
                                          "Print the PTX, whose lines the profile refers to");
  CLI::Option* kernel = app.add_option("--kernel", command.launch.kernel,
                                       "Part of the kernel's name, or its number in --list")
                            ->type_name("NAME");
  auto launch_options = add_launch_options(app, command.launch, arguments);
  CLI::Option* launches = add_file(app, "--launches", "A JSON file of launches that share buffers",
                                   command.launch_file);
  auto run_options = add_profile_options(app, command);
  run_options.push_back(app.add_flag("--assume-zero", command.settings.assume_zero,
                                     "Take as zeros the values that nobody gave, and say so"));
  if (!parse(app, argc, argv)) return std::nullopt;

  // CLI11's own excludes() would fill the help with them.
  const auto exclude = [](const CLI::Option* option, const std::vector<CLI::Option*>& others) {
    for (const CLI::Option* other : others) {
      if (*option && *other)
        throw InputError(other->get_name() + " has no use with " + option->get_name());
    }
  };
  run_options.push_back(launches);
  exclude(list, launch_options);
  exclude(list, run_options);
  launch_options.push_back(kernel);
  exclude(launches, launch_options);
  exclude(print, launch_options);
  exclude(print, run_options);
  exclude(print, {list});
  if (!*list && !*print && !*launches && app.count("--grid") == 0) {
    throw InputError("give --grid and --block, or --launches, or --list (see --help)");
  }
  for (const std::string& argument : arguments) {
    const std::size_t equals = argument.find('=');
    if (equals == std::string::npos)
      throw InputError("--arg " + in_quotes(argument) + ": expected POSITION=VALUE");
    command.launch.arguments.emplace_back(argument.substr(0, equals), argument.substr(equals + 1));
  }
  command.settings.keeps_trace = !command.deck_file.empty();
  return command;
}

}  // namespace spatter::profiler
