#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "patterns/read/unpacker.hpp"
#include "text/input_error.hpp"
#include "text/text.hpp"

namespace spatter {

/// The names of the files in an archive.
using Members = std::vector<std::string>;
using ChooseMember = std::function<std::string(const Members&)>;

/// The one file that is not a README or a licence. Throws InputError if there is no such one.
std::string only_member(const Members& members);

/// A user's file, packed or not, read from start to end through a window of bounded size.
class InputFile {
 public:
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
  static constexpr std::size_t kWindow = 512;  // so that small inputs cross its edge
#else
  static constexpr std::size_t kWindow = std::size_t{1} << 20;
#endif

  explicit InputFile(const std::filesystem::path& path, const ChooseMember& choose = only_member);

  /// Empty unless the file is an archive.
  const Members& members() const { return members_; }
  void open_member(const std::string& name);
  /// The open member's name; empty unless the file is an archive.
  const std::string& member() const { return member_; }
  /// Of what is being read, in lower case: ".mtx" for "A.mtx.gz", or for that member of an archive.
  std::string extension() const;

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
  void require_data();

  std::filesystem::path path_;
  std::unique_ptr<Unpacker> source_;
  Members members_;
  std::string member_;
  std::vector<char> window_ = std::vector<char>(2 * kWindow);
  std::size_t next_ = 0;
  std::size_t end_ = 0;
  std::int64_t lines_ = 0;
  bool ended_ = false;
};

/// The file's name without a trailing ".gz", ".bz2", ".xz" or ".zst".
std::filesystem::path unpacked_name(const std::filesystem::path& path);

/// The bytes of each index in a raw list with this extension; 0 for any other extension.
int raw_index_bytes(std::string_view extension);

/// Calls `action`, and puts the line that `file` has reached in front of any InputError from it.
template <class Action>
auto at_line(const InputFile& file, const Action& action) {
  try {
    return action();
  } catch (const InputError& error) {
    throw InputError("line " + std::to_string(file.line_number()) + ": " + error.what());
  }
}

/// Calls `read(file)`; every error, lack of memory included, becomes an InputError naming `path`.
template <class Read>
auto read_file(const std::filesystem::path& path, const Read& read,
               const ChooseMember& choose = only_member) {
  return at_place(path.string(), [&] {
    try {
      InputFile file(path, choose);
      if (file.members().empty()) return read(file);
      try {
        return read(file);
      } catch (const InputError& error) {
        throw InputError(printable(file.member()) + ": " + error.what());
      }
    } catch (const std::bad_alloc&) {
      throw InputError("there is not enough memory to hold its indices");
    }
  });
}

}  // namespace spatter
