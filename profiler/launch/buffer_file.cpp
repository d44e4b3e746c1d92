#include "profiler/launch/buffer_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "text/input_error.hpp"
#include "text/number.hpp"
#include "text/text.hpp"

namespace spatter::profiler {
namespace {

// Not through InputFile, which would unpack raw numbers that happen to start as gzip does.
std::vector<std::uint8_t> read_bytes(const std::filesystem::path& path, std::uint64_t most_bytes) {
  const auto check = [&](std::uint64_t size) {
    if (size <= most_bytes) return;
    throw InputError(fmt::format("it is larger than the {} that --max-memory leaves for it",
                                 format_bytes(static_cast<double>(most_bytes))));
  };
  std::ifstream in(path, std::ios::binary);
  if (!in) throw InputError(std::strerror(errno));
  std::vector<std::uint8_t> bytes;
  if (std::filesystem::is_regular_file(path)) {
    check(std::filesystem::file_size(path));
    bytes.reserve(std::filesystem::file_size(path));
  }
  std::vector<char> piece(1 << 16);
  while (in.read(piece.data(), std::ssize(piece)).gcount() > 0) {
    check(bytes.size() + in.gcount());
    bytes.insert(bytes.end(), piece.begin(), piece.begin() + in.gcount());
  }
  if (in.bad()) throw InputError(std::strerror(errno));
  if (bytes.empty()) throw InputError("the file is empty");
  return bytes;
}

void check_raw(std::string_view data, const std::string& extension) {
  if (extension == ".bin" || extension == ".raw") return;
  const auto is_text = [](char c) {
    return (c >= ' ' && c <= '~') || c == '\n' || c == '\r' || c == '\t';
  };
  const bool marked =
      data.starts_with("\xef\xbb\xbf") || extension == ".txt" || extension == ".csv";
  if (marked || std::all_of(data.begin(), data.end(), is_text)) {
    throw InputError("this is text; give a .npy file, or raw bytes in a file that ends in .bin");
  }
  if (extension == ".gz" || extension == ".npz" || extension == ".zip" || extension == ".pt") {
    throw InputError("this is an archive; give one array, as a .npy file or as raw bytes");
  }
  if (extension == ".npy") throw InputError("it does not start as a .npy file does");
}

}  // namespace

BufferFile read_buffer_file(const std::filesystem::path& path, std::uint64_t most_bytes) {
  return at_place(printable(path.string()), [&] {
    BufferFile file{read_bytes(path, most_bytes), std::nullopt};
    const std::string_view data(reinterpret_cast<const char*>(file.bytes.data()),
                                file.bytes.size());
    if (!is_npy(data)) {
      check_raw(data, lower_case(path.extension().string()));
      return file;
    }
    const NpyHeader header = parse_npy_header(data);
    if (header.big_endian && header.item_bytes > 1) {
      throw InputError("its numbers are big-endian, and a GPU's are little-endian");
    }
    const std::int64_t promised = checked_multiply(header.items, header.item_bytes);
    if (std::ssize(data) - header.data_offset != promised) {
      throw InputError(fmt::format("its header promises {} bytes of data, but it has {}", promised,
                                   std::ssize(data) - header.data_offset));
    }
    file.bytes.erase(file.bytes.begin(), file.bytes.begin() + header.data_offset);
    file.npy = header;
    return file;
  });
}

}  // namespace spatter::profiler
