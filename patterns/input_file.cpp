#include "patterns/input_file.hpp"

#include <zlib.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "patterns/text.hpp"

namespace spatter {
namespace {

[[noreturn]] void too_large() { throw InputError("its contents are past the limit of 2 GiB"); }

// A lower bound on the unpacked size: gzip's last four bytes hold it modulo 2^32.
std::uintmax_t declared_size(const std::filesystem::path& path, bool packed) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error) return 0;
  if (!packed) return size;
  std::array<char, 4> trailer{};
  std::ifstream(path, std::ios::binary).seekg(-4, std::ios::end).read(trailer.data(), 4);
  std::uintmax_t declared = 0;
  for (int i = 3; i >= 0; --i) declared = declared << 8 | static_cast<unsigned char>(trailer[i]);
  // Deflate gains at most 1032 to 1, so a larger figure comes from a damaged file.
  return declared / 1032 <= size ? declared : 0;
}

}  // namespace

InputFile::InputFile(const std::filesystem::path& path)
    : file_(gzopen(path.c_str(), "rbe"), gzclose) {
  if (!file_) throw InputError(std::strerror(errno));
  if (peek().empty()) throw InputError("the file is empty");
  const bool packed = gzdirect(file_.get()) == 0;
  if (declared_size(path, packed) > kMostBytes) {
    if (packed)
      throw InputError("its gzip trailer is missing, or gives a size past the limit of 2 GiB");
    too_large();
  }
  if (peek().starts_with("version https://git-lfs")) {
    throw InputError(
        "this is a Git LFS pointer, not the data. In the clone that it came from, run "
        "'git lfs install && git lfs pull'");
  }
}

void InputFile::refill() {
  if (ended_) return;
  std::memmove(window_.data(), window_.data() + next_, end_ - next_);
  end_ -= next_;
  next_ = 0;
  const auto room = static_cast<unsigned>(window_.size() - end_);
  const int got = gzread(file_.get(), window_.data() + end_, room);
  const int system_error = errno;
  int status = Z_OK;
  gzerror(file_.get(), &status);
  if (status == Z_ERRNO) throw InputError(std::strerror(system_error));
  if (status != Z_OK) throw InputError("the gzip data is damaged or cut short");
  end_ += got;
  ended_ = static_cast<unsigned>(got) < room;
  unpacked_ += got;
  if (unpacked_ > kMostBytes) too_large();
}

void InputFile::start_text() {
  const std::string_view start = peek(512).substr(0, 512);
  if (start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff")) {
    throw InputError("the file is UTF-16; save it as UTF-8");
  }
  if (start.size() > 262 && start.substr(257).starts_with("ustar")) {
    throw InputError("this is a tar archive; unpack it, and give the file that it holds");
  }
  if (start.find('\0') != std::string_view::npos) {
    throw InputError("the file is not text (raw 64-bit indices need a name that ends in .sbin)");
  }
  if (start.starts_with("\xef\xbb\xbf")) skip(3);
}

std::optional<std::string_view> InputFile::read_line() {
  const std::string_view rest = peek(kWindow);
  if (rest.empty()) return {};
  ++lines_;
  std::size_t end = 0;
  while (end < rest.size() && rest[end] != '\n' && rest[end] != '\r') ++end;
  if (end + 2 > kWindow) {
    throw InputError("the line is past the limit of 1 MiB");
  }
  skip(std::min(rest.size(), end + (rest.substr(end).starts_with("\r\n") ? 2 : 1)));
  return rest.substr(0, end);
}

std::filesystem::path unpacked_name(const std::filesystem::path& path) {
  return lower_case(path.extension().string()) == ".gz" ? path.stem() : path.filename();
}

}  // namespace spatter
