#include "profiler/source/fatbin.hpp"

#include <elf.h>
#include <lz4.h>
#include <zstd.h>

#include <algorithm>
#include <array>
#include <bit>

namespace spatter::profiler {
namespace {

// A magic number, the version 1 and the header's size. The size of the entries follows.
constexpr std::string_view kSignature("\x50\xed\x55\xba\x01\x00\x10\x00", 8);
constexpr std::size_t kHeaderBytes = 16;
constexpr std::size_t kLeastEntryHeaderBytes = 64;
constexpr std::uint64_t kLargestEntry = std::uint64_t{256} << 20;

[[noreturn]] void refuse() {
  throw InputError("its device code is damaged, cut short, or in a form that is not known");
}

std::string_view part_of(std::string_view bytes, std::uint64_t offset, std::uint64_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset) refuse();
  return bytes.substr(offset, size);
}

template <class Value>
Value read_at(std::string_view bytes, std::uint64_t offset) {
  std::array<char, sizeof(Value)> value{};
  part_of(bytes, offset, value.size()).copy(value.data(), value.size());
  return std::bit_cast<Value>(value);
}

std::string_view text_at(std::string_view bytes, std::uint64_t offset) {
  if (offset > bytes.size()) refuse();
  return bytes.substr(offset, bytes.find('\0', offset) - offset);
}

// A program that only mentions the signature, as this one does, has no entry's version behind it.
bool starts_fatbin(std::string_view bytes) {
  return bytes.size() >= kHeaderBytes + 4 && bytes.starts_with(kSignature) &&
         read_at<std::uint16_t>(bytes, kHeaderBytes + 2) == 0x0101;
}

std::string take(InputFile& file, std::uint64_t size) {
  std::string bytes;
  while (bytes.size() < size) {
    const std::string_view piece = file.peek().substr(0, size - bytes.size());
    if (piece.empty()) refuse();
    bytes += piece;
    file.skip(piece.size());
  }
  return bytes;
}

}  // namespace

std::string FatbinEntry::unpacked() const {
  constexpr std::uint64_t kLz4 = 0x2000;
  constexpr std::uint64_t kZstd = 0x8000;
  const auto flags = read_at<std::uint64_t>(header, 40);
  std::string bytes;
  if ((flags & (kLz4 | kZstd)) == 0) {
    bytes = payload;
  } else {
    const std::string_view packed = part_of(payload, 0, read_at<std::uint32_t>(header, 16));
    const auto size = read_at<std::uint64_t>(header, 56);
    if (std::max<std::uint64_t>(size, packed.size()) > kLargestEntry)
      throw InputError("a module of its device code is past the limit of 256 MiB");
    bytes.resize(size);
    const std::uint64_t got =
        (flags & kZstd) != 0
            ? ZSTD_decompress(bytes.data(), size, packed.data(), packed.size())
            : LZ4_decompress_safe(packed.data(), bytes.data(), static_cast<int>(packed.size()),
                                  static_cast<int>(size));
    if (got != size) refuse();
  }
  if (kind == Kind::kPtx) bytes.resize(text_at(bytes, 0).size());
  return bytes;
}

std::string_view fatbin_at(const void* start) {
  const std::string_view header(static_cast<const char*>(start), kHeaderBytes);
  if (!header.starts_with(kSignature)) refuse();
  return {static_cast<const char*>(start), kHeaderBytes + read_at<std::uint64_t>(header, 8)};
}

std::vector<FatbinEntry> entries_of(std::string_view fatbin) {
  std::vector<FatbinEntry> entries;
  std::string_view rest = part_of(fatbin, kHeaderBytes, read_at<std::uint64_t>(fatbin, 8));
  while (!rest.empty()) {
    const std::string_view header = part_of(rest, 0, read_at<std::uint32_t>(rest, 4));
    if (header.size() < kLeastEntryHeaderBytes) refuse();
    entries.push_back({read_at<FatbinEntry::Kind>(header, 0), read_at<std::uint32_t>(header, 28),
                       header, part_of(rest, header.size(), read_at<std::uint64_t>(header, 8))});
    rest.remove_prefix(header.size() + entries.back().payload.size());
  }
  return entries;
}

// The section .nv.info is a list of attributes: a format, a kind, and a 16-bit value or length.
std::map<std::string, int> registers_in(std::string_view cubin) {
  constexpr std::uint8_t kHasLength = 4;
  constexpr std::uint8_t kRegisterCount = 0x2f;
  const auto elf = read_at<Elf64_Ehdr>(cubin, 0);
  const auto section = [&](std::uint64_t number) {
    return read_at<Elf64_Shdr>(cubin, elf.e_shoff + number * sizeof(Elf64_Shdr));
  };
  const auto contents = [&](const Elf64_Shdr& of) {
    return part_of(cubin, of.sh_offset, of.sh_size);
  };
  std::map<std::string, int> registers;
  for (unsigned number = 0; number < elf.e_shnum; ++number) {
    const Elf64_Shdr info = section(number);
    if (text_at(contents(section(elf.e_shstrndx)), info.sh_name) != ".nv.info") continue;
    const Elf64_Shdr symbols = section(info.sh_link);
    const std::string_view list = contents(info);
    for (std::uint64_t at = 0; at < list.size(); at += 4) {
      if (read_at<std::uint8_t>(list, at) != kHasLength) continue;
      if (read_at<std::uint8_t>(list, at + 1) == kRegisterCount) {
        const auto symbol = read_at<Elf64_Sym>(
            contents(symbols), read_at<std::uint32_t>(list, at + 4) * sizeof(Elf64_Sym));
        registers.emplace(text_at(contents(section(symbols.sh_link)), symbol.st_name),
                          read_at<std::int32_t>(list, at + 8));
      }
      at += read_at<std::uint16_t>(list, at + 2);
    }
  }
  return registers;
}

bool skip_to_fatbin(InputFile& file) {
  constexpr std::size_t kEnough = kHeaderBytes + 4;
  for (std::string_view window; (window = file.peek(kEnough)).size() >= kEnough;) {
    if (starts_fatbin(window)) return true;
    file.skip(std::min(window.find(kSignature, 1), window.size() - kSignature.size() + 1));
  }
  return false;
}

std::string embedded_ptx(InputFile& file, std::size_t most_bytes) {
  std::string text;
  while (skip_to_fatbin(file)) {
    const std::string fatbin = take(file, kHeaderBytes + read_at<std::uint64_t>(file.peek(), 8));
    for (const FatbinEntry& entry : entries_of(fatbin)) {
      if (entry.kind == FatbinEntry::Kind::kPtx) text.append(entry.unpacked()).append("\n");
      if (text.size() > most_bytes) return text;
    }
  }
  return text;
}

}  // namespace spatter::profiler
