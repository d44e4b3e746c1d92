#include "patterns/read/unpacker.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>
#include <zlib.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "patterns/npz.hpp"
#include "text/input_error.hpp"
#include "text/number.hpp"
#include "text/text.hpp"

namespace spatter {
namespace {

constexpr std::int64_t kMostBytes = std::int64_t{2} << 30;
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
constexpr std::int64_t kHarmlessBytes = 1 << 12;
constexpr std::int64_t kMostRatio = 200;
#else
constexpr std::int64_t kHarmlessBytes = 16 << 20;  // no ratio is held against so few
constexpr std::int64_t kMostRatio = 2000;          // gzip and zip stay under 1032
#endif
constexpr std::int64_t kSuspectRatio = 100;
constexpr std::int64_t kTellingBytes = 256 << 20;  // unpacking all 2 GiB would take seconds

void require_size(std::uintmax_t bytes) {
  if (bytes > kMostBytes) throw InputError("its contents are past the limit of 2 GiB");
}

// A lower bound on the unpacked size: gzip's last four bytes hold it modulo 2^32.
void require_gzip_size(const std::filesystem::path& path, std::uintmax_t packed) {
  std::array<char, 4> trailer{};
  std::ifstream(path, std::ios::binary).seekg(-4, std::ios::end).read(trailer.data(), 4);
  std::uintmax_t declared = 0;
  for (int i = 3; i >= 0; --i) declared = declared << 8 | static_cast<unsigned char>(trailer[i]);
  // Deflate gains at most 1032 to 1, so a larger figure comes from a damaged file.
  if (declared > kMostBytes && declared / 1032 <= packed)
    throw InputError("its gzip trailer is missing, or gives a size past the limit of 2 GiB");
}

}  // namespace

Unpacker::Unpacker(const std::filesystem::path& path, bool may_be_archive)
    : path_(path),
      may_be_archive_(may_be_archive),
      file_(nullptr, gzclose),
      archive_(archive_read_new(), archive_read_free) {
  if (!archive_) throw std::bad_alloc();
  file_.reset(gzopen(path.c_str(), "rbe"));
  if (!file_) throw InputError(std::strerror(errno));
  std::error_code is_pipe;
  const std::uintmax_t size = std::filesystem::file_size(path, is_pipe);
  if (!is_pipe) require_size(size);
  size_ = is_pipe ? 0 : static_cast<std::int64_t>(size);

  archive* reader = archive_.get();
  archive_read_support_filter_bzip2(reader);
  archive_read_support_filter_xz(reader);
  archive_read_support_filter_zstd(reader);
  archive_read_support_format_empty(reader);
  archive_read_support_format_raw(reader);
  if (may_be_archive) {
    archive_read_support_format_tar(reader);
    archive_read_support_format_zip_streamable(reader);
  }
  const auto on_read = [](archive* /*reader*/, void* self, const void** block) -> la_ssize_t {
    return static_cast<Unpacker*>(self)->feed(block);
  };
  if (archive_read_open(reader, this, nullptr, on_read, nullptr) != ARCHIVE_OK) fail();
  if (!is_pipe && gzdirect(file_.get()) == 0) require_gzip_size(path, size);
}

// The bytes come through zlib, because libarchive does not check gzip's CRC: it would turn most
// damaged files into wrong indices.
std::ptrdiff_t Unpacker::feed(const void** block) {
  *block = block_.data();
  const int got = gzread(file_.get(), block_.data(), block_.size());
  const int system_error = errno;
  int status = Z_OK;
  gzerror(file_.get(), &status);
  if (status == Z_ERRNO) {
    gzip_error_ = std::strerror(system_error);
  } else if (status != Z_OK) {
    gzip_error_ = "the gzip data is damaged or cut short";
  } else if (gztell(file_.get()) > kMostBytes) {
    gzip_error_ = "its contents are past the limit of 2 GiB";
  }
  return gzip_error_.empty() ? got : -1;
}

void Unpacker::fail() const {
  if (!gzip_error_.empty()) throw InputError(gzip_error_);
  const char* cause = archive_error_string(archive_.get());
  throw InputError(fmt::format("it cannot be unpacked, and may be damaged or cut short ({})",
                               printable(trimmed(cause != nullptr ? cause : "no cause given"))));
}

bool Unpacker::is_archive() const {
  const int format = archive_format(archive_.get());
  return format != ARCHIVE_FORMAT_RAW && format != ARCHIVE_FORMAT_EMPTY;
}

std::optional<std::string> Unpacker::next_member() {
  for (;;) {
    if (members_ > 0) skip_member();
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(archive_.get(), &entry);
    if (status == ARCHIVE_EOF) break;
    if (status < ARCHIVE_WARN) fail();
    if (++members_ > kMostMembers)
      throw InputError(fmt::format("the archive is past the limit of {} files", kMostMembers));
    require_size(archive_entry_size(entry));
    require_size(unpacked_ + archive_entry_size(entry));
    if (archive_entry_filetype(entry) != AE_IFREG) continue;
    const char* name = archive_entry_pathname(entry);  // null if the locale cannot spell it
    return name != nullptr ? name : fmt::format("file {}", members_);
  }
  // An archive ends before the gzip data does, and the CRC comes last.
  for (const void* block = nullptr; feed(&block) > 0;) {
  }
  if (!gzip_error_.empty()) fail();
  return {};
}

void Unpacker::skip_member() {
  std::vector<char> ignored(1 << 16);
  while (read(ignored) > 0) {
  }
}

std::size_t Unpacker::read(std::span<char> buffer) {
  const la_ssize_t got = archive_read_data(archive_.get(), buffer.data(), buffer.size());
  if (got < 0 || !gzip_error_.empty()) fail();
  count(got);
  return got;
}

// Most formats do not state their size. A small file that swells is stopped here, before its
// reader has spent gigabytes on it.
void Unpacker::count(std::int64_t bytes) {
  unpacked_ += bytes;
  require_size(unpacked_);
  const std::int64_t packed = gzoffset(file_.get());
  if (size_ == 0 || packed <= 0) return;  // a pipe
  if (unpacked_ > kHarmlessBytes + kMostRatio * packed) {
    throw InputError(fmt::format(
        "it is past the limit of {} unpacked bytes for each packed one; unpack it first",
        kMostRatio));
  }
  if (unpacked_ <= kHarmlessBytes + kSuspectRatio * packed) return;
  if (unpacked_ > kTellingBytes && unpacked_ / packed > kMostBytes / size_ + 1) {
    throw InputError(fmt::format(
        "at the rate of its first {} it unpacks past the limit of 2 GiB; if not, unpack it first",
        format_bytes(kTellingBytes)));
  }
  if (is_measured_) return;
  is_measured_ = true;
  Unpacker trial(path_, may_be_archive_);
  trial.is_measured_ = true;
  while (trial.next_member()) {
  }
}

}  // namespace spatter
