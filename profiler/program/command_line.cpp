#include "profiler/program/command_line.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iostream>

#include "profiler/launch/launch_file.hpp"
#include "text/flags.hpp"
#include "text/input_error.hpp"
#include "text/number.hpp"
#include "text/text.hpp"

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

using Text = const std::string&;

void add_profile_flags(Flags& flags, Command& command) {
  Settings& settings = command.settings;
  flags.add("--json", "FILE", "Write the profile as JSON; - is standard output",
            [&](Text t) { command.json_file = t; });
  flags.add("--export-deck", "FILE", "Write the sparse accesses as a deck: JSON, or .npz",
            [&](Text t) {
              command.deck_file = t;
              settings.keeps_trace = true;
            });
  flags.add("--frequent", "VISITS", "Visits that make a region frequent (2)",
            [&](Text t) { settings.frequent_visits = parse_integer(t, 2); });
  flags.add("--set-aside", "BYTES", "L2 cache that the window may take (30Mi, an A100's)",
            [&](Text t) { settings.set_aside_bytes = parse_integer(t, kRegionBytes); });
  flags.add("--max-steps", "COUNT", "Warp instructions that one block may run (1e8)",
            [&](Text t) { settings.step_budget = parse_integer(t, 1); });
  flags.add(
      "--max-memory", "BYTES",
      fmt::format("Memory for buffers, registers and counts ({}Gi)", settings.memory_budget >> 30),
      [&](Text t) { settings.memory_budget = parse_integer(t, 1); });
}

std::optional<Command> parse_run(const Words& arguments) {
  Command command;
  RunRequest& run = command.run;
  command.settings.memory_budget *= 3;  // The device gets a third.
  Flags flags("spatter_profile");
  flags.add("--kernel", "NAME", "Choose kernels by part of the name, or by --list's number",
            [&](Text t) { run.kernels.push_back(t); });
  flags.add("--launch-skip", "COUNT", "Pass over the first launches of those kernels (0)",
            [&](Text t) { run.launch_skip = parse_integer(t, 0); });
  flags.add("--launch-count", "COUNT", "Profile no more launches than this",
            [&](Text t) { run.launch_count = parse_integer(t, 1); });
  flags.add_switch("--stop", "End the program once --launch-count is reached", run.stops);
  flags.add_switch("--profiler-calls", "Choose only launches between cudaProfilerStart and Stop",
                   run.follows_profiler_calls);
  add_profile_flags(flags, command);
  command.program = flags.parse(arguments, true);
  if (const auto answer = flags.answer(kRunIntroduction, kRunFooter)) {
    std::cout << *answer;
    return std::nullopt;
  }
  if (command.program.empty()) throw InputError("run needs a program (see run --help)");
  if (run.stops && !flags.was_given("--launch-count"))
    throw InputError("--stop needs --launch-count");
  command.input = command.program[0];
  return command;
}

void refuse_useless_flags(const Flags& flags) {
  const auto exclude = [&](const std::string& flag, const Words& others) {
    for (const std::string& other : others) {
      if (flags.was_given(flag) && flags.was_given(other))
        throw InputError(fmt::format("{} has no use with {}", other, flag));
    }
  };
  for (const char* flag : {"--list", "--print-ptx", "--launches"})
    exclude(flag, {"--grid", "--block", "--shared", "--arg"});
  for (const char* flag : {"--list", "--print-ptx"}) {
    exclude(flag, {"--launches", "--json", "--export-deck", "--frequent", "--set-aside",
                   "--max-steps", "--max-memory", "--assume-zero"});
  }
  exclude("--launches", {"--kernel"});
  exclude("--print-ptx", {"--kernel", "--list"});
}

}  // namespace

std::optional<Command> parse_command_line(const Words& arguments) {
  // An executable that is called run can still be listed, or profiled kernel by kernel.
  const auto has = [&](std::string_view flag) {
    return std::any_of(arguments.begin(), std::ranges::find(arguments, "--"),
                       [&](Text word) { return word.starts_with(flag); });
  };
  if (!arguments.empty() && arguments[0] == "run" && !has("--list") && !has("--grid") &&
      !has("--launches"))
    return parse_run({arguments.begin() + 1, arguments.end()});
  Command command;
  LaunchRequest& launch = command.launch;
  Flags flags("spatter_profile");
  flags.add("--nvcc-option", "OPTION", "An option for nvcc, as in --nvcc-option=-DN=64",
            [&](Text t) { command.nvcc_options.push_back(t); });
  flags.add_switch("--list", "Show the kernels and their parameters", command.lists);
  flags.add_switch("--print-ptx", "Print the PTX, whose lines the profile refers to",
                   command.prints_ptx);
  flags.add("--kernel", "NAME", "Part of the kernel's name, or its number in --list",
            [&](Text t) { launch.kernel = t; });
  flags.add("--grid", "X[,Y[,Z]]", "Blocks in the grid",
            [&](Text t) { launch.grid = parse_dimensions(t); });
  flags.add("--block", "X[,Y[,Z]]", "Threads in a block",
            [&](Text t) { launch.block = parse_dimensions(t); });
  flags.add("--shared", "BYTES", "Dynamic shared memory (0)",
            [&](Text t) { launch.shared_bytes = parse_integer(t, 0); });
  flags.add("--arg", "POSITION=VALUE", "An argument; see below", [&](Text t) {
    const std::size_t equals = t.find('=');
    if (equals == std::string::npos) throw InputError(in_quotes(t) + ": expected POSITION=VALUE");
    launch.arguments.emplace_back(t.substr(0, equals), t.substr(equals + 1));
  });
  flags.add("--launches", "FILE", "A JSON file of launches that share buffers",
            [&](Text t) { command.launch_file = t; });
  add_profile_flags(flags, command);
  flags.add_switch("--assume-zero", "Take as zeros the values that nobody gave, and say so",
                   command.settings.assume_zero);
  const Words inputs = flags.parse(arguments);
  if (const auto answer = flags.answer(kIntroduction, kFooter)) {
    std::cout << *answer;
    return std::nullopt;
  }
  if (inputs.size() != 1)
    throw InputError("give one input: PTX, cuobjdump's text, a .cu file or an executable");
  command.input = inputs[0];
  refuse_useless_flags(flags);
  if (!command.lists && !command.prints_ptx && command.launch_file.empty() &&
      !flags.was_given("--grid"))
    throw InputError("give --grid and --block, or --launches, or --list (see --help)");
  return command;
}

}  // namespace spatter::profiler
