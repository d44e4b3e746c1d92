#pragma once

#include <optional>
#include <string>
#include <vector>

#include "profiler/output/run_folder.hpp"

namespace spatter::profiler {

struct Command {
  std::vector<std::string> program;  ///< With its arguments, if the command is `run`.
  RunRequest run;
  std::string input;
  std::vector<std::string> nvcc_options;
  bool lists = false;
  bool prints_ptx = false;
  LaunchRequest launch;  ///< Unless there is a launch file.
  std::string launch_file;
  Settings settings;
  std::string json_file;
  std::string deck_file;
};

/// Nothing, once --help or --version has been printed. Throws InputError.
std::optional<Command> parse_command_line(const std::vector<std::string>& arguments);

}  // namespace spatter::profiler
