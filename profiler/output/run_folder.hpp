#pragma once

// How `spatter_profile run` and the runtime inside the program talk: through a private folder,
// which outlives a program that crashes, changes its directory or closes its output.

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "profiler/counts/profile.hpp"

namespace spatter::profiler {

class Trace;

struct RunRequest {
  std::string program;
  Settings settings;
  std::vector<std::string> kernels;  ///< Parts of names; none for all.
  std::uint64_t launch_skip = 0;
  std::uint64_t launch_count = ~std::uint64_t{0};
  bool follows_profiler_calls = false;
  bool stops = false;  ///< Ends the program after the last launch that is counted.
  bool wants_npz = false;
};

struct RunFailure {
  enum Code { kFailed = 1, kBadInput = 2 };

  Code code;
  std::string cause;
};

/// What a run has left, besides the files of RunFolder::json() and deck().
struct RunSummary {
  std::uint64_t launches = 0;  ///< Chosen or not.
  bool is_empty = true;        ///< None was chosen.
  std::string report;
  std::vector<std::string> cautions;
};

class RunFolder {
 public:
  static constexpr const char* kVariable = "SPATTER_PROFILE_FOLDER";

  explicit RunFolder(std::filesystem::path path) : path_(std::move(path)) {}
  /// Ends the process if it was not started by `spatter_profile run`.
  static RunFolder of_environment();

  void set_request(const RunRequest& request) const;
  RunRequest request() const;

  /// True for the first process that asks.
  bool claim() const;
  bool is_claimed() const;
  bool was_claimed_twice() const;

  void add_failure(const RunFailure& failure) const;
  std::vector<RunFailure> failures() const;

  void save(const Profile& profile, const std::string& program, const Trace* trace,
            std::uint64_t launches) const;
  /// Amends what save() wrote: only the parent learns how the program ended.
  void mark_incomplete() const;
  /// Nothing, unless save() has ended.
  std::optional<RunSummary> summary() const;
  std::filesystem::path json() const { return path_ / "profile.json"; }
  std::filesystem::path deck() const { return path_ / "deck"; }

 private:
  std::filesystem::path path_;
};

}  // namespace spatter::profiler
