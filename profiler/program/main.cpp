#include <fmt/format.h>
#include <unistd.h>

#include <csignal>
#include <iostream>

#include "platform/atomic_file.hpp"
#include "profiler/launch/application.hpp"
#include "profiler/launch/launch_file.hpp"
#include "profiler/output/profile_json.hpp"
#include "profiler/output/progress.hpp"
#include "profiler/output/report.hpp"
#include "profiler/program/command_line.hpp"
#include "profiler/program/program_run.hpp"
#include "profiler/ptx/parser.hpp"
#include "profiler/source/listing.hpp"
#include "profiler/source/source.hpp"
#include "text/exit_code.hpp"
#include "text/text.hpp"
#include "text/version.hpp"

namespace spatter::profiler {
namespace {

Application::Progress progress_printer(std::size_t launches) {
  return [launches, clock = ProgressClock()](std::size_t launch, double share) mutable {
    const auto seconds = clock.due();
    if (!seconds) return;
    fmt::print(stderr, "spatter_profile: launch {} of {}: {:.1f}% of its blocks after {:.0f} s\n",
               launch + 1, launches, 100 * share, *seconds);
  };
}

void check_outputs(const Command& command, const std::vector<LaunchRequest>& launches = {}) {
  std::vector<std::filesystem::path> inputs = {command.input, command.launch_file};
  inputs.insert(inputs.end(), command.program.begin(), command.program.end());
  for (const LaunchRequest& launch : launches) {
    for (const auto& [key, value] : launch.arguments) {
      if (const std::size_t at = value.find('@'); at != std::string::npos)
        inputs.push_back(launch.folder / value.substr(at + 1));
    }
  }
  require_outputs({command.json_file == "-" ? "" : command.json_file, command.deck_file}, inputs);
}

void profile_launches(const Command& command) {
  const std::vector<LaunchRequest> launches = command.launch_file.empty()
                                                  ? std::vector{command.launch}
                                                  : read_launch_file(command.launch_file);
  check_outputs(command, launches);
  Source source = read_source(command.input, command.nvcc_options);
  if (command.prints_ptx && source.ptx.size() <= ptx::kLargestText) {
    std::cout << source.ptx;
    return;
  }
  const std::vector<ptx::Module> modules = ptx::parse(std::move(source.ptx), source.name);
  if (command.lists) {
    std::cout << listing_of(modules, command.launch.kernel);
    return;
  }
  Application application(modules, launches, command.settings);
  const Profile profile = application.run(progress_printer(launches.size()));

  std::signal(SIGINT, SIG_IGN);  // The work is done: leave no half-written file.
  const auto json = [&](std::ostream& out) { write_json(out, profile, command.input, version()); };
  if (command.json_file == "-") {
    json(std::cout);
  } else {
    if (!command.json_file.empty()) write_outcome(command.json_file, true, json);
    std::cout << report_of(profile) << std::flush;
  }
  if (!command.deck_file.empty()) {
    write_outcome(command.deck_file, true, [&](std::ostream& out) {
      application.trace().write_deck(out, deck_format_of(command.deck_file));
    });
  }
  std::vector<std::string> cautions = cautions_of(profile);
  if (!command.deck_file.empty() && application.trace().empty())
    cautions.emplace_back(Trace::kNoEntries);
  for (const std::string& caution : cautions)
    fmt::print(stderr, "spatter_profile: warning: {}\n", caution);
}

}  // namespace
}  // namespace spatter::profiler

int main(int argc, char** argv) {
  using namespace spatter::profiler;
  std::signal(SIGINT, [](int) { _exit(spatter::kExitSignalBase + SIGINT); });
  return spatter::exit_code_of("spatter_profile", "out of memory", [&] {
    const auto command = parse_command_line({argv + 1, argv + argc});
    if (!command) return 0;
    check_outputs(*command);
    if (!command->program.empty()) return profile_program(*command);
    profile_launches(*command);
    return 0;
  });
}
