#include "platform/atomic_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <random>
#include <stdexcept>

namespace spatter {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(const fs::path& path, int error) {
  throw std::runtime_error(
      fmt::format("cannot write {}: {}", path.string(), std::strerror(error != 0 ? error : EIO)));
}

bool is_special(const fs::path& path) {
  std::error_code ignored;
  return fs::is_other(path, ignored);
}

fs::path follow_links(const fs::path& path) {
  constexpr int kMostLinks = 40;
  fs::path file = path;
  std::error_code ignored;
  for (int links = 0; fs::is_symlink(file, ignored); ++links) {
    if (links == kMostLinks) fail(path, ELOOP);
    file = file.parent_path() / fs::read_symlink(file);
  }
  return file;
}

fs::path folder_of(const fs::path& file) {
  return file.has_parent_path() ? file.parent_path() : fs::path(".");
}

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

}  // namespace

void require_writable(const fs::path& path) {
  std::error_code ignored;
  if (path.empty()) fail("a file with no name", ENOENT);
  if (fs::is_directory(path, ignored)) fail(path, EISDIR);
  if (::access(path.c_str(), W_OK) != 0 && errno != ENOENT) fail(path, errno);
  if (is_special(path)) return;
  if (::access(folder_of(follow_links(path)).c_str(), W_OK | X_OK) != 0) fail(path, errno);
}

void write_atomically(const fs::path& path, const std::function<void(std::ostream&)>& write) {
  if (is_special(path)) return write_file(path, path, std::ios::app, write);

  const fs::path file = follow_links(path);
  const fs::path draft =
      folder_of(file) / fmt::format(".spatter-{}-{:08x}.tmp", ::getpid(), std::random_device()());
  std::error_code error;
  try {
    write_file(draft, path, std::ios::trunc, write);
    flush_to_disk(draft, path);
    if (const auto old = fs::status(file, error); fs::exists(old)) {
      fs::permissions(draft, old.permissions(), error);
    }
    fs::rename(draft, file, error);
    if (error) fail(path, error.value());
  } catch (...) {
    fs::remove(draft, error);
    throw;
  }
}

}  // namespace spatter
