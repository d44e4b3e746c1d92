#include "tracer/program/run.hpp"

#include <fmt/core.h>
#include <fmt/ranges.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <memory>

#include "platform/atomic_file.hpp"
#include "text/input_error.hpp"
#include "text/text.hpp"
#include "tracer/program/report.hpp"

namespace spatter::tracer {
namespace {

namespace fs = std::filesystem;

bool is_same_file(const fs::path& a, const fs::path& b) {
  std::error_code missing;
  return fs::equivalent(a, b, missing);
}

// The runtime, which every traced object carries, holds the name of its variable.
bool has_runtime(const fs::path& program) {
  std::ifstream file(program, std::ios::binary);
  for (std::string piece; std::getline(file, piece, '\0');) {
    if (piece.ends_with(format::kVariable)) return true;
  }
  return false;
}

// Before the traced run, which may be long.
void require_two_runs(const Command& command, int own_rank) {
  if (own_rank >= 0) {
    throw InputError(
        "--native starts the program twice, which a rank cannot: put the launcher after --");
  }
  if (access(command.native.c_str(), X_OK) != 0 || fs::is_directory(command.native))
    throw InputError("--native: " + in_quotes(command.native) + " is not a program's file");
  if (is_same_file(command.native, command.words[0])) {
    throw InputError("--native: " + in_quotes(command.native) +
                     " is the program to be traced; give the build made without spatter_trace");
  }
  if (has_runtime(command.native)) {
    throw InputError("--native: " + in_quotes(command.native) +
                     " was built for tracing; build it again from clean, without spatter_trace");
  }
  pollfd input{STDIN_FILENO, POLLIN, 0};
  if (fs::is_fifo("/dev/stdin") && poll(&input, 1, 100) > 0 && (input.revents & POLLIN) != 0)
    throw InputError(
        "--native runs the program twice, and a pipe gives its input once: use < FILE");
}

// The usual build takes the traced one's place, which may be after a launcher. A first word that is
// not the traced program may be its script, or load its library, unless it was found on PATH.
std::optional<Words> native_command(const Command& command, const std::vector<Module>& modules) {
  Words words = command.words;
  const auto traced = std::ranges::find_if(words, [&](const std::string& word) {
    return std::ranges::any_of(modules, [&](const Module& module) {
      return is_same_file(word, module.path) || word == fs::path(module.path).filename();
    });
  });
  if (traced == words.end() && !fs::path(words[0]).has_parent_path()) return {};
  (traced != words.end() ? *traced : words[0]) = fs::path(".") / command.native;
  return words;
}

// Null if it failed, since its times are then those of another job.
std::unique_ptr<NativeRun> run_native(const Command& command, const std::vector<Module>& modules,
                                      Ending& ending) {
  const std::optional<Words> words = native_command(command, modules);
  if (!words) {
    fmt::print(stderr,
               "spatter_trace: --native: no word after -- is the traced program, so {} has no "
               "place there, and is not timed\n",
               printable(command.native));
    if (ending.code == 0) ending.code = 2;
    return nullptr;
  }
  fmt::print(stderr, "\nspatter_trace: timing {}\n",
             printable(fmt::format("{}", fmt::join(*words, " "))));
  const fs::path sampler = own_file("sampler.so", "tracer", SPATTER_TRACE_RUNTIME);
  auto run = std::make_unique<NativeRun>(*words, sampler);
  if (run->ending.code == ending.code) return run;
  fmt::print(stderr,
             "spatter_trace: --native: {} ended with code {}, and the traced run with {}, so its "
             "times are not used\n",
             printable(command.native), run->ending.code, ending.code);
  if (ending.code == 0) ending.code = run->ending.code;
  return nullptr;
}

}  // namespace

void trace_program(const Command& command, Ending& ending) {
  const int own_rank = format::launched_rank();
  if (!command.native.empty()) require_two_runs(command, own_rank);
  const std::vector<int>& ranks = command.limits.ranks;
  if (own_rank >= 0 && !ranks.empty() && std::ranges::find(ranks, own_rank) == ranks.end())
    become(command.words);
  std::vector<fs::path> inputs(command.words.begin(), command.words.end());
  inputs.emplace_back(command.native);
  require_outputs({deck_of_rank(command, own_rank)}, inputs);

  // LLVM's OpenMP would let threads steal iterations out of order, and so hide where a sweep ends.
  constexpr const char* kInOrder = "KMP_FORCE_MONOTONIC_DYNAMIC_SCHEDULE";
  const bool sets_order = std::getenv(kInOrder) == nullptr;
  setenv(kInOrder, "1", 0);
  const off_t input_start = lseek(STDIN_FILENO, 0, SEEK_CUR);
  const Trace trace(command.limits);
  ending = run_to_end(command.words);
  if (ending.signal != 0)
    fmt::print(stderr, "spatter_trace: the program ended by a signal: {}\n",
               strsignal(ending.signal));

  const std::vector<Module> modules = trace.modules();
  if (modules.empty()) {
    throw InputError(fmt::format(
        "nothing was traced: {} was not built for tracing{}. Compile it again with `spatter_trace "
        "build` in front of the compiler, as in\n  make clean && make CC=\"spatter_trace build "
        "gcc\"",
        in_quotes(command.words[0]),
        command.names_ranks && own_rank < 0 ? ", or none of --ranks ran on this node" : ""));
  }
  if (trace.lost_sites())
    fmt::print(stderr, "spatter_trace: warning: sites are missing; raise --max-memory\n");
  // A launcher may be the program, with several ranks under it.
  std::map<int, std::vector<const Module*>> by_rank;
  for (const Module& module : modules) {
    if (!module.sites.empty()) by_rank[module.rank].push_back(&module);
  }
  if (by_rank.size() > 1) by_rank.erase(-1);
  if (by_rank.empty()) {
    const bool skips = command.limits.skipped_accesses > 0 || command.limits.skipped_seconds > 0;
    throw InputError(
        skips ? "nothing was traced: the program ended within --skip"
              : "nothing was traced: the code built for tracing made no access to memory");
  }

  std::unique_ptr<NativeRun> native;
  if (!command.native.empty() && ending.signal == 0 && ending.interrupt == 0) {
    if (sets_order) unsetenv(kInOrder);
    unsetenv(format::kVariable);
    lseek(STDIN_FILENO, input_start, SEEK_SET);
    native = run_native(command, modules, ending);
  }
  for (const auto& [rank, own] : by_rank) report(command, own, ending, native.get());
}

}  // namespace spatter::tracer
