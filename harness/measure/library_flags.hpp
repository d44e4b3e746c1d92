#pragma once

#include <map>
#include <optional>
#include <string>

#include "platform/atomic_file.hpp"

namespace spatter {

enum class Format { kConsole, kJson, kCsv };

/// Google Benchmark's own flags. We read them, because it exits 0 on some bad values, misreads
/// others, and empties the output file before it knows that there is anything to run.
struct LibraryFlags {
  std::string filter;
  bool lists = false;
  double min_seconds = 0.05;
  std::optional<long> exact_passes;  ///< --benchmark_min_time=25x
  double warmup_seconds = 0;
  long repetitions = 1;
  bool interleaves = false;
  bool reports_aggregates_only = false;
  bool displays_aggregates_only = false;
  Format format = Format::kConsole;
  std::string out;
  Format out_format = Format::kJson;
  std::optional<bool> colour;
  bool shows_all_counters = false;
  std::optional<std::string> time_unit;
  std::map<std::string, std::string> context;
  long verbosity = 0;

  bool files_aggregates_only() const { return repetitions > 1 && reports_aggregates_only; }
  /// Whether `out` is a JSON file, and not a stream.
  bool has_resumable_file() const {
    return !out.empty() && out_format == Format::kJson && !is_stream(out);
  }
  bool shows_aggregates_only() const {
    return repetitions > 1 && (reports_aggregates_only || displays_aggregates_only);
  }
};

}  // namespace spatter
