#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace spatter {

/// A text file that is whole after each addition, at a cost that does not grow with its size: new
/// text goes in before a fixed ending. Throws std::runtime_error.
class GrowingFile {
 public:
  /// Replaces `path`, as write_outcome() does with an output that is not whole.
  GrowingFile(std::filesystem::path path, std::string_view start, std::string ending);
  GrowingFile(const GrowingFile&) = delete;
  GrowingFile& operator=(const GrowingFile&) = delete;
  ~GrowingFile();

  /// Returns once `text` is on the disk.
  void add(std::string_view text);
  std::size_t size() const { return ending_at_ + ending_.size(); }

 private:
  void write_at(std::size_t offset, std::string_view text) const;

  std::filesystem::path path_;
  std::string ending_;
  std::size_t ending_at_;
  int descriptor_ = -1;
};

}  // namespace spatter
