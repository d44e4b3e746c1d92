#include <fmt/format.h>
#include <unistd.h>

#include <csignal>
#include <iostream>

#include "patterns/input_error.hpp"
#include "patterns/text.hpp"
#include "platform/atomic_file.hpp"
#include "profiler/application.hpp"
#include "profiler/command_line.hpp"
#include "profiler/launch_file.hpp"
#include "profiler/listing.hpp"
#include "profiler/profile_json.hpp"
#include "profiler/program_run.hpp"
#include "profiler/progress.hpp"
#include "profiler/ptx/parser.hpp"
#include "profiler/report.hpp"
#include "profiler/source.hpp"

namespace spatter::profiler {
namespace {

constexpr int kFailed = 1;
constexpr int kBadInput = 2;

Application::Progress progress_printer(std::size_t launches) {
  return [launches, clock = ProgressClock()](std::size_t launch, double share) mutable {
    const auto seconds = clock.due();
    if (!seconds) return;
    fmt::print(stderr, "spatter_profile: launch {} of {}: {:.1f}% of its blocks after {:.0f} s\n",
               launch + 1, launches, 100 * share, *seconds);
  };
}

void check_outputs(const Command& command, const std::vector<LaunchRequest>& launches = {}) {
  std::vector<std::string> taken = {command.input, command.launch_file};
  taken.insert(taken.end(), command.program.begin(), command.program.end());
  for (const LaunchRequest& launch : launches) {
    for (const auto& [key, value] : launch.arguments) {
      if (const std::size_t at = value.find('@'); at != std::string::npos)
        taken.push_back(launch.folder / value.substr(at + 1));
    }
  }
  for (const std::string& output :
       {command.json_file == "-" ? "" : command.json_file, command.deck_file}) {
    if (output.empty()) continue;
    const auto canonical = [](const std::string& path) {
      std::error_code ignored;
      return std::filesystem::weakly_canonical(std::filesystem::absolute(path, ignored), ignored);
    };
    for (const std::string& other : taken) {
      if (!canonical(other).empty() && canonical(other) == canonical(output)) {
        throw InputError(printable(output) +
                         ": the result would overwrite another file of this run");
      }
    }
    try {
      require_writable(output);
    } catch (const std::runtime_error& error) {
      throw InputError(error.what());
    }
    taken.push_back(output);
  }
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
  if (!command.deck_file.empty() && application.trace().empty()) {
    throw InputError("no thread accessed global memory, so there is no deck to export");
  }

  std::signal(SIGINT, SIG_IGN);  // The work is done: leave no half-written file.
  const auto json = [&](std::ostream& out) {
    write_json(out, profile, command.input, SPATTER_VERSION);
  };
  if (command.json_file == "-") {
    json(std::cout);
  } else {
    if (!command.json_file.empty()) write_outcome(command.json_file, true, json);
    std::cout << report_of(profile) << std::flush;
  }
  if (!command.deck_file.empty()) {
    write_outcome(command.deck_file, true,
                  [&](std::ostream& out) { application.trace().write_deck(out); });
  }
  for (const std::string& caution : cautions_of(profile))
    fmt::print(stderr, "spatter_profile: warning: {}\n", caution);
}

int run(const Command& command) {
  check_outputs(command);
  if (!command.program.empty()) return profile_program(command);
  profile_launches(command);
  return 0;
}

int fail(int code, const char* message) {
  std::cerr << "spatter_profile: " << message << '\n';
  return code;
}

}  // namespace
}  // namespace spatter::profiler

int main(int argc, char** argv) {
  using namespace spatter::profiler;
  std::signal(SIGINT, [](int) { _exit(kInterrupted); });
  try {
    const auto command = parse_command_line(argc, argv);
    const int code = command ? run(*command) : 0;
    return std::cout.flush() ? code : fail(kFailed, "standard output cannot be written");
  } catch (const spatter::InputError& error) {
    return fail(kBadInput, error.what());
  } catch (const std::bad_alloc&) {
    return fail(kFailed, "out of memory");
  } catch (const std::exception& error) {
    return fail(kFailed, error.what());
  }
}
