#include "platform/growing_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "platform/atomic_file.hpp"

namespace spatter {
namespace {

[[noreturn]] void fail(const std::filesystem::path& path) {
  const int error = errno;
  throw std::system_error(error, std::generic_category(), "cannot write " + path.string());
}

}  // namespace

GrowingFile::GrowingFile(std::filesystem::path path, std::string_view start, std::string ending)
    : path_(std::move(path)), ending_(std::move(ending)), ending_at_(start.size()) {
  write_outcome(path_, false, [&](std::ostream& out) { out << start << ending_; });
  descriptor_ = ::open(path_.c_str(), O_WRONLY | O_CLOEXEC);
  if (descriptor_ < 0) fail(path_);
}

GrowingFile::~GrowingFile() { ::close(descriptor_); }

void GrowingFile::add(std::string_view text) {
  // Blank lines claim the room first, so that a full disk cannot cost the ending.
  write_at(ending_at_ + ending_.size(), std::string(text.size(), '\n'));
  write_at(ending_at_, std::string(text) + ending_);
  ending_at_ += text.size();
  // The node may be the next thing to fail, and a write-back would disturb the next case.
  if (::fdatasync(descriptor_) != 0 && errno != EINVAL) fail(path_);
}

void GrowingFile::write_at(std::size_t offset, std::string_view text) const {
  while (!text.empty()) {
    const ssize_t written =
        ::pwrite(descriptor_, text.data(), text.size(), static_cast<off_t>(offset));
    if (written < 0) fail(path_);
    text.remove_prefix(written);
    offset += written;
  }
}

}  // namespace spatter
