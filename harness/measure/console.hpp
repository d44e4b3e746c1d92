#pragma once

#include <chrono>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace spatter {

/// Standard error: warnings, and on a terminal one line of progress. Only the first rank prints.
class Console {
 public:
  explicit Console(bool prints);

  /// Says each warning once, and keeps it for the result file.
  void warn(const std::string& text);
  const std::vector<std::string>& warnings() const { return warnings_; }

  /// Writes a line to standard error.
  void note(std::string_view line);
  /// Writes to standard output, clear of the progress line.
  void print(std::string_view text);

  void show_status(std::string_view text);
  void show_progress(std::size_t done, std::size_t total, std::string_view name);
  void clear_status();

 private:
  bool prints_;
  bool on_terminal_;
  bool has_status_ = false;
  std::optional<std::chrono::steady_clock::time_point> start_;
  std::set<std::string> said_;
  std::vector<std::string> warnings_;
};

}  // namespace spatter
