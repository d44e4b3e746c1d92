#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

struct archive;
struct gzFile_s;

namespace spatter {

/// Reads a file once from start to end, undoing gzip, bzip2, xz and zstd. A tar or zip archive has
/// members; any other file is its own only member. Throws InputError, also past a limit.
class Unpacker {
 public:
  /// Raw numbers can look like an archive, so a name such as "x.sbin" rules that out.
  Unpacker(const std::filesystem::path& path, bool may_be_archive);
  Unpacker(const Unpacker&) = delete;
  Unpacker& operator=(const Unpacker&) = delete;

  /// Moves to the next regular file, and gives its name.
  std::optional<std::string> next_member();
  /// Known after the first next_member().
  bool is_archive() const;
  /// Reads from the current member; 0 at its end.
  std::size_t read(std::span<char> buffer);

 private:
  std::ptrdiff_t feed(const void** block);
  [[noreturn]] void fail() const;
  void count(std::int64_t bytes);
  void skip_member();

  std::filesystem::path path_;
  bool may_be_archive_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
  std::vector<char> block_ = std::vector<char>(4096);
  std::string gzip_error_;
  std::int64_t size_ = 0;  // as it lies on disk; 0 for a pipe
  std::int64_t unpacked_ = 0;
  std::int64_t members_ = 0;
  bool is_measured_ = false;
};

}  // namespace spatter
