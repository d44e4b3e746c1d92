#pragma once

#include <mutex>

#include "benchmarks/report/result_file.hpp"
#include "platform/growing_file.hpp"
#include "platform/signals.hpp"

namespace spatter {

/// The results of a run on their way to --benchmark_out, and to standard output where that is not
/// the table. The file is whole after every group, so that nothing can cost the finished cases.
/// Only the first rank has one.
class SavedResults {
 public:
  /// `table` is the text above the first row, for the format `console`.
  SavedResults(const RunFacts& facts, RunOutcome start, std::string table, Console& console);

  /// Takes a group that has just ended, with its lines of the table.
  void add(const Group& group, const std::string& lines);

  /// Writes everything in its last form. Throws std::runtime_error.
  void finish(std::optional<int> signal, const std::string& last_lines);

 private:
  bool take_news();
  void keep(const Group& group, const std::string& lines);
  void write_last();
  void on_forced_exit();

  const RunFacts& facts_;
  Console& console_;
  std::mutex mutex_;  // a forced exit comes from another thread, so these are copies
  RunOutcome outcome_;
  std::string table_;
  std::size_t warnings_taken_ = 0;
  bool has_rows_ = false;
  bool grows_ = false;
  bool is_stale_ = false;  // the file lacks something that cannot be added at its end
  bool is_finished_ = false;
  std::size_t bytes_rewritten_ = 0;
  std::optional<GrowingFile> file_;
  BeforeForcedExit before_exit_;
};

}  // namespace spatter
