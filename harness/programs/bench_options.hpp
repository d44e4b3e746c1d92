#pragma once

#include "harness/cases/request.hpp"
#include "harness/measure/devices.hpp"
#include "harness/measure/library_flags.hpp"

namespace spatter {

struct BenchOptions {
  Request request;
  DeviceFlags devices;
  LibraryFlags library;
  std::optional<int> numa_node;
  std::optional<std::filesystem::path> export_deck;
  std::optional<std::filesystem::path> export_permutations;
  bool explains = false;
  bool lists_devices = false;
  bool takes_turns = false;
  bool resumes = false;
  bool shows_all_notes = false;
  std::optional<std::string> answer;  ///< to --help or --version: print it, and do no more
};

/// `arguments` is without the program's name. Throws InputError.
BenchOptions parse_bench_options(const std::vector<std::string>& arguments,
                                 std::span<const BackendKind> backends);

}  // namespace spatter
