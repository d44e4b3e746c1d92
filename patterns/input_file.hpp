#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "patterns/input_error.hpp"

struct gzFile_s;

namespace spatter {

/// A user's file, gzipped or not, read once from start to end through a window of bounded size.
class InputFile {
 public:
  static constexpr std::int64_t kMostBytes = std::int64_t{2} << 30;  ///< once unpacked
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
  static constexpr std::size_t kWindow = 512;  // so that small inputs cross its edge
#else
  static constexpr std::size_t kWindow = std::size_t{1} << 20;
#endif

  explicit InputFile(const std::filesystem::path& path);

  /// The unread bytes in the window: at least `least` (<= kWindow), unless the file ends first.
  std::string_view peek(std::size_t least = 1) {
    if (end_ - next_ < least) refill();
    return {window_.data() + next_, end_ - next_};
  }
  void skip(std::size_t bytes) { next_ += bytes; }

  /// Skips a byte-order mark, and refuses what is plainly not the text that was meant.
  void start_text();

  /// The next line without its ending, valid until the next read; at most kWindow long.
  std::optional<std::string_view> read_line();
  std::int64_t line_number() const { return lines_; }

 private:
  void refill();

  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::vector<char> window_ = std::vector<char>(2 * kWindow);
  std::size_t next_ = 0;
  std::size_t end_ = 0;
  std::int64_t unpacked_ = 0;
  std::int64_t lines_ = 0;
  bool ended_ = false;
};

/// The file's name without a trailing ".gz".
std::filesystem::path unpacked_name(const std::filesystem::path& path);

/// Calls `read(file)`; every error, lack of memory included, becomes an InputError naming `path`.
template <class Read>
auto read_file(const std::filesystem::path& path, const Read& read) {
  return at_place(path.string(), [&] {
    try {
      InputFile file(path);
      return read(file);
    } catch (const std::bad_alloc&) {
      throw InputError("there is not enough memory to hold its indices");
    }
  });
}

}  // namespace spatter
