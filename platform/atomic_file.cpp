#include "platform/atomic_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <fstream>
#include <iostream>
#include <random>
#include <set>
#include <stdexcept>

#include "text/input_error.hpp"

namespace spatter {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(const fs::path& path, int error) {
  throw std::runtime_error(
      fmt::format("cannot write {}: {}", path.string(), std::strerror(error != 0 ? error : EIO)));
}

fs::path folder_of(const fs::path& file) {
  return file.has_parent_path() ? file.parent_path() : fs::path(".");
}

bool names_descriptor(const fs::path& file) {
  std::error_code ignored;
  return fs::equivalent(folder_of(file), "/proc/self/fd", ignored);
}

// Stops at /proc/self/fd/N: the file behind that belongs to whoever opened it.
fs::path follow_links(const fs::path& path) {
  constexpr int kMostLinks = 40;
  fs::path file = path;
  std::error_code ignored;
  for (int links = 0; fs::is_symlink(file, ignored) && !names_descriptor(file); ++links) {
    if (links == kMostLinks) fail(path, ELOOP);
    file = file.parent_path() / fs::read_symlink(file);
  }
  return file;
}

bool is_open_as(const fs::path& path, int descriptor) {
  std::error_code ignored;
  return fs::equivalent(path, fmt::format("/proc/self/fd/{}", descriptor), ignored);
}

// Two names of one regular file, which need not exist yet.
bool is_same_file(const fs::path& a, const fs::path& b) {
  std::error_code ignored;
  if (fs::exists(a, ignored))
    return fs::is_regular_file(a, ignored) && fs::equivalent(a, b, ignored);
  const fs::path file = follow_links(a);
  const fs::path other = follow_links(b);
  return file.filename() == other.filename() &&
         fs::equivalent(folder_of(file), folder_of(other), ignored);
}

std::atomic<const char*> current_draft = nullptr;

// While it lives, a signal that would end the process first removes the file.
class Draft {
 public:
  explicit Draft(fs::path path) : path_(std::move(path)) {
    current_draft = path_.c_str();
    for (const int signal :
         {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ}) {
      struct sigaction old {};
      if (sigaction(signal, nullptr, &old) != 0 || old.sa_handler != SIG_DFL) continue;
      std::signal(signal, end_by);
      borrowed_.push_back(signal);
    }
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() {
    remove_draft();
    for (const int signal : borrowed_) std::signal(signal, SIG_DFL);
  }

  const fs::path& path() const { return path_; }

 private:
  static void end_by(int signal) {
    remove_draft();
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  }

  fs::path path_;
  std::vector<int> borrowed_;
};

void write_file(const fs::path& file, const fs::path& shown, std::ios::openmode mode,
                const std::function<void(std::ostream&)>& write) {
  errno = 0;
  std::ofstream out(file, std::ios::binary | mode);
  if (!out) fail(shown, errno);
  write(out);
  out.close();
  if (!out) fail(shown, errno);
}

// Network file systems report a full disk only here.
void flush_to_disk(const fs::path& file, const fs::path& shown) {
  const int descriptor = ::open(file.c_str(), O_WRONLY | O_CLOEXEC);
  if (descriptor < 0) fail(shown, errno);
  const int error = ::fsync(descriptor) == 0 ? 0 : errno;
  ::close(descriptor);
  if (error != 0 && error != EINVAL) fail(shown, error);
}

// What the program prints keeps its place before and after.
void append(const fs::path& path, const std::function<void(std::ostream&)>& write) {
  std::cout.flush();
  std::fflush(stdout);
  write_file(path, path, std::ios::app, write);
  for (const int descriptor : {STDOUT_FILENO, STDERR_FILENO}) {
    if (is_open_as(path, descriptor)) ::lseek(descriptor, 0, SEEK_END);
  }
}

void replace(const fs::path& path, const std::function<void(std::ostream&)>& write, bool keeps) {
  if (is_stream(path)) return append(path, write);

  const fs::path file = follow_links(path);
  const Draft draft(folder_of(file) /
                    fmt::format(".spatter-{}-{:08x}.tmp", ::getpid(), std::random_device()()));
  write_file(draft.path(), path, std::ios::trunc, write);
  flush_to_disk(draft.path(), path);
  std::error_code error;
  if (const auto old = fs::status(file, error); fs::exists(old)) {
    fs::permissions(draft.path(), old.permissions(), error);
    if (keeps && !fs::is_empty(file, error) &&
        std::rename(file.c_str(), previous_of(path).c_str()) != 0)
      fail(previous_of(path), errno);
  }
  fs::rename(draft.path(), file, error);
  if (error) fail(path, error.value());
}

}  // namespace

void remove_draft() noexcept {
  if (const char* draft = current_draft.exchange(nullptr)) ::unlink(draft);
}

bool is_stream(const fs::path& path) {
  const auto is_log = [&](int descriptor) {
    return is_open_as(path, descriptor) && (::fcntl(descriptor, F_GETFL) & O_APPEND) != 0;
  };
  std::error_code ignored;
  return fs::is_other(path, ignored) || names_descriptor(follow_links(path)) ||
         is_log(STDOUT_FILENO) || is_log(STDERR_FILENO);
}

void require_writable(const fs::path& path) {
  std::error_code ignored;
  if (path.empty()) fail("a file with no name", ENOENT);
  if (fs::is_directory(path, ignored)) fail(path, EISDIR);
  if (::access(path.c_str(), W_OK) != 0 && errno != ENOENT) fail(path, errno);
  if (is_stream(path) && fs::exists(path, ignored)) return;
  if (::access(folder_of(follow_links(path)).c_str(), W_OK | X_OK) != 0) fail(path, errno);
}

void require_outputs(const std::vector<fs::path>& outputs, const std::vector<fs::path>& inputs) {
  std::vector<fs::path> replaced;
  for (const fs::path& output : outputs) {
    if (output.empty()) continue;
    try {
      require_writable(output);
    } catch (const std::runtime_error& error) {
      throw InputError(error.what());
    }
    const auto refuse_among = [&](const std::vector<fs::path>& others, std::string_view what) {
      for (const fs::path& other : others) {
        if (!other.empty() && is_same_file(output, other)) {
          throw InputError(
              fmt::format("{}: the result would overwrite {} of this run", output.string(), what));
        }
      }
    };
    refuse_among(inputs, "an input");
    if (is_stream(output)) continue;
    for (const fs::path& input : inputs) {
      if (input.empty() || !is_same_file(previous_of(output), input)) continue;
      throw InputError(fmt::format("{}: the result would remove this input of the run; rename it",
                                   input.string()));
    }
    refuse_among(replaced, "another output");
    replaced.push_back(output);
  }
}

void write_atomically(const fs::path& path, const std::function<void(std::ostream&)>& write) {
  replace(path, write, false);
}

fs::path previous_of(const fs::path& path) { return follow_links(path) += ".previous"; }

std::optional<fs::path> write_outcome(const fs::path& path, bool is_whole,
                                      const std::function<void(std::ostream&)>& write) {
  static std::set<fs::path> written;  // by this process, so they are not earlier files
  const fs::path previous = previous_of(path);
  std::error_code error;
  replace(path, write, !is_whole && !written.contains(path) && !fs::exists(previous, error));
  written.insert(path);
  if (is_stream(path)) return {};
  if (is_whole) ::unlink(previous.c_str());
  return fs::exists(previous, error) ? std::optional(previous) : std::nullopt;
}

}  // namespace spatter
