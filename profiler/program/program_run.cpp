#include "profiler/program/program_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <fstream>
#include <iostream>

#include "patterns/deck_writer.hpp"
#include "platform/atomic_file.hpp"
#include "profiler/program/child.hpp"
#include "profiler/ptx/parser.hpp"
#include "profiler/source/kernel_names.hpp"
#include "profiler/source/source.hpp"
#include "text/input_error.hpp"
#include "text/text.hpp"

namespace spatter::profiler {
namespace {

namespace fs = std::filesystem;

struct TemporaryFolder {
  std::string path = fs::absolute(fs::temp_directory_path() / "spatter_profile.XXXXXX");

  TemporaryFolder() {
    if (mkdtemp(path.data()) == nullptr)
      throw std::system_error(errno, std::generic_category(), printable(path));
  }
  ~TemporaryFolder() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
};

void say(const std::string& text) { fmt::print(stderr, "spatter_profile: {}\n", text); }

// Numbers are those of --list, which only the executable can turn into names.
void name_numbered_kernels(std::vector<std::string>& parts, const fs::path& program) {
  if (std::none_of(parts.begin(), parts.end(), is_kernel_number)) return;
  Source source = read_source(program);
  const std::vector<ptx::Module> modules = ptx::parse(std::move(source.ptx), source.name);
  for (std::string& part : parts) {
    if (is_kernel_number(part)) part = find_kernel(kernels_of(modules), part).function->name;
  }
}

void deliver(const fs::path& file, const std::string& output, bool is_whole) {
  const auto copy = [&](std::ostream& out) { out << std::ifstream(file).rdbuf(); };
  if (output == "-") return copy(std::cout);
  if (output.empty()) return;
  if (const auto previous = write_outcome(output, is_whole, copy))
    say("the earlier file is kept as " + printable(previous->string()));
}

std::optional<RunFailure> failure_of(const Ending& ending) {
  if (ending.signal != 0) {
    return RunFailure{RunFailure::kFailed,
                      fmt::format("it was ended by a signal: {}", strsignal(ending.signal))};
  }
  if (ending.code == 0) return std::nullopt;
  return RunFailure{RunFailure::kFailed, fmt::format("it exited with {}", ending.code)};
}

RunFailure lack_of_profile(const RunFolder& folder, const std::optional<RunSummary>& summary) {
  if (summary) {
    return {RunFailure::kBadInput,
            fmt::format("the options choose none of its {} launches", summary->launches)};
  }
  if (folder.is_claimed())
    return {RunFailure::kFailed,
            "it ended with no chance to save a profile, as by _exit or SIGKILL"};
  return {RunFailure::kBadInput,
          "it launched no kernel on the profiler's runtime, so there is no profile. A CUDA program "
          "that it starts must be linked with -cudart shared"};
}

}  // namespace

int profile_program(const Command& command) {
  const fs::path program = find_program(command.program[0]);
  require_shared_cudart(program);
  RunRequest request = command.run;
  name_numbered_kernels(request.kernels, program);
  request.program = command.program[0];
  request.settings = command.settings;
  request.wants_npz = deck_format_of(command.deck_file) == DeckFormat::kNpz;
  const TemporaryFolder temporary;
  const RunFolder folder(temporary.path);
  folder.set_request(request);

  say("kernels are interpreted, with no GPU: any time or rate that the program prints means "
      "nothing");
  const Ending ending = run_child(command.program, temporary.path, command.json_file == "-");
  std::signal(SIGPIPE, SIG_IGN);  // A reader that has gone must not cost the files.
  std::vector<RunFailure> failures = folder.failures();
  const std::optional<RunFailure> bad_ending = failure_of(ending);
  if (bad_ending && ending.interrupt == 0) failures.push_back(*bad_ending);

  const std::optional<RunSummary> summary = folder.summary();
  if (summary && !summary->is_empty) {
    const bool is_whole = failures.empty() && ending.interrupt == 0;
    if (bad_ending || ending.interrupt != 0) folder.mark_incomplete();
    deliver(folder.json(), command.json_file, is_whole);
    if (command.json_file != "-") std::cout << '\n' << summary->report << std::flush;
    if (fs::exists(folder.deck())) deliver(folder.deck(), command.deck_file, is_whole);
    for (const std::string& caution : summary->cautions) say("warning: " + caution);
    if (folder.was_claimed_twice())
      say("warning: several processes launched kernels, and only the first was profiled");
    if (ending.interrupt != 0) say("interrupted: the profile is of the run so far");
  } else if (folder.is_claimed() || (failures.empty() && ending.interrupt == 0)) {
    failures.push_back(lack_of_profile(folder, summary));
  }
  for (const RunFailure& failure : failures)
    say(printable(request.program) + ": " + printable(failure.cause));
  if (ending.interrupt != 0) return 128 + ending.interrupt;
  return failures.empty() ? 0 : failures[0].code;
}

}  // namespace spatter::profiler
