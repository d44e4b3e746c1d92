#include "harness/measure/console.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>

#include "text/text.hpp"

namespace spatter {
namespace {

void write(std::FILE* stream, std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
}

}  // namespace

Console::Console(bool prints)
    : prints_(prints), on_terminal_(prints && isatty(STDERR_FILENO) != 0) {}

void Console::warn(const std::string& text) {
  constexpr std::size_t kMostShown = 40;
  if (!said_.insert(text).second) return;
  warnings_.push_back(printable(text));
  if (warnings_.size() <= kMostShown) note("warning: " + text);
  if (warnings_.size() == kMostShown + 1)
    note("warning: there are more, which the result file lists");
}

void Console::note(std::string_view line) {
  if (!prints_) return;
  clear_status();
  // Line by line, since an OpenCL build log has several.
  for (const std::string_view part : split(line, '\n')) write(stderr, printable(part) + '\n');
}

void Console::print(std::string_view text) {
  if (!prints_) return;
  clear_status();
  write(stdout, text);
}

void Console::show_status(std::string_view text) {
  if (!on_terminal_) return;
  winsize window{};
  const std::size_t width =
      ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0 ? window.ws_col : 80;
  write(stderr, fmt::format("\r\033[K{}", text.substr(0, width - 1)));
  has_status_ = true;
}

void Console::show_progress(std::size_t done, std::size_t total, std::string_view name) {
  const auto now = std::chrono::steady_clock::now();
  if (!start_) start_ = now;
  std::string left;
  if (done > 0) {
    const double each =
        std::chrono::duration<double>(now - *start_).count() / static_cast<double>(done);
    const auto seconds = static_cast<long>(each * static_cast<double>(total - done));
    left = fmt::format(", about {}:{:02} left", seconds / 60, seconds % 60);
  }
  show_status(fmt::format("[{}/{}{}] {}", done + 1, total, left, name));
}

void Console::clear_status() {
  if (has_status_) write(stderr, "\r\033[K");
  has_status_ = false;
}

}  // namespace spatter
