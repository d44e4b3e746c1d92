#pragma once

#include <mutex>

#include "harness/measure/console.hpp"
#include "harness/report/context.hpp"
#include "harness/report/writers.hpp"
#include "platform/growing_file.hpp"
#include "platform/signals.hpp"

namespace spatter {

/// The results of a run on their way to standard output and to --benchmark_out. The file is whole
/// after every group, so that nothing can cost the finished cases. Only the first rank writes.
class Report {
 public:
  /// `start` lists every case as pending. Without a `style`, the console shows only what is said.
  Report(const RunFacts& facts, RunResult start, const std::optional<TableStyle>& style,
         Console& console);

  /// Adds text for people.
  void say(const std::string& text);
  /// Takes cases that have ended. One that was not listed comes after the case before it.
  void add(std::vector<CaseResult> group, const std::optional<explain::Explanation>& = {});

  /// Writes everything in its last form. Throws InputError if every case was skipped, and Failure
  /// if writing fails.
  void finish(std::optional<int> signal);

  const RunResult& result() const { return run_; }
  std::size_t count(Status status) const;

 private:
  struct Place {
    std::list<CaseResult>::iterator result;
    std::size_t family;    // Google Benchmark numbers the names up to their arguments,
    std::size_t instance;  // and the cases of each
  };

  void place(std::list<CaseResult>::iterator result);
  void refresh_context();
  void grow_file(const std::string& text);
  std::string tally() const;
  void write_last();
  void on_forced_exit();

  const RunFacts& facts_;
  Console& console_;
  std::mutex mutex_;  // a forced exit comes from another thread
  RunResult run_;
  std::map<std::string, Place> places_;
  std::map<std::string, std::pair<std::size_t, std::size_t>> families_;  // number, and cases so far
  std::list<CaseResult>::iterator latest_;
  std::map<std::string_view, double> huge_fractions_;  // the least on each backend
  std::set<std::string> warnings_;
  std::size_t warnings_taken_ = 0;
  std::optional<int> signal_;
  bool has_table_;
  std::unique_ptr<Writer> shown_, filed_;
  bool has_rows_ = false;
  bool grows_;
  bool is_stale_ = false;  // the file lacks something that cannot be added at its end
  std::size_t bytes_rewritten_ = 0;
  std::optional<GrowingFile> file_;
  std::optional<BeforeForcedExit> before_exit_;
};

}  // namespace spatter
