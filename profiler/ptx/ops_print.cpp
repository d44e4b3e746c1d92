// A kernel's printf: a call of vprintf with the format, and the arguments side by side.

#include <algorithm>
#include <cstdio>

#include "profiler/ptx/addressing.hpp"
#include "profiler/ptx/decoder.hpp"

namespace spatter::ptx {
namespace {

constexpr std::size_t kLongestText = 4096;

// One thread's view of memory. What lies nowhere reads as zero: printing never ends a run.
class Reader {
 public:
  Reader(Warp& warp, unsigned lane) : warp_(warp), lane_(lane) {}

  std::uint64_t number(std::uint64_t address, unsigned size) const {
    std::uint64_t value = 0;
    for (unsigned i = 0; i < size; ++i) value |= std::uint64_t{byte(address + i)} << 8 * i;
    return value;
  }

  std::string text(std::uint64_t address) const {
    std::string result;
    while (result.size() < kLongestText && byte(address) != 0)
      result += static_cast<char>(byte(address++));
    return result;
  }

 private:
  std::uint8_t byte(std::uint64_t address) const {
    const Block& block = warp_.block;
    const std::uint64_t local_bytes = block.program.local_bytes;
    if (address - kLocalBase < local_bytes)
      return warp_.local.bytes[lane_ * local_bytes + address - kLocalBase];
    if (address - kSharedBase < block.shared.bytes.size())
      return block.shared.bytes[address - kSharedBase];
    address = block.memory.translate(address);
    Buffer* buffer = block.memory.find(address);
    const Extent extent = buffer != nullptr ? buffer->extent(address, false) : Extent{};
    return address - extent.begin < extent.size ? extent.bytes[address - extent.begin] : 0;
  }

  Warp& warp_;
  unsigned lane_;
};

template <class Value>
std::string formatted(const std::string& specification, Value value) {
  char text[kLongestText];
  return std::snprintf(text, sizeof text, specification.c_str(), value) < 0 ? "" : text;
}

std::string expand(const Reader& reader, std::string_view format, std::uint64_t arguments) {
  const auto next = [&](unsigned size) {
    arguments = (arguments + size - 1) / size * size + size;
    return reader.number(arguments - size, size);
  };
  std::string text;
  for (std::size_t percent = 0; (percent = format.find('%')) != format.npos;) {
    text += format.substr(0, percent);
    format.remove_prefix(percent);
    const std::size_t size_at = format.find_first_not_of("#0123456789-+ .*", 1);
    const std::size_t kind_at = format.find_first_not_of("hlzjt", size_at);
    if (kind_at == format.npos) break;
    std::string flags;
    for (const char c : format.substr(0, size_at))
      flags += c == '*' ? std::to_string(static_cast<int>(next(4))) : std::string(1, c);
    const std::string size(format.substr(size_at, kind_at - size_at));
    const char kind = format[kind_at];
    const auto is_one_of = [&](std::string_view kinds) { return kinds.find(kind) != kinds.npos; };
    const auto is_digit = [](char c, int /*unused*/) { return c >= '0' && c <= '9'; };
    const bool is_wide = std::search_n(flags.begin(), flags.end(), 5, 0, is_digit) != flags.end();
    if (is_wide || !is_one_of("aAeEfFgGdiouxXcsp")) {
      text += kind == '%' ? "%" : format.substr(0, kind_at + 1);
    } else if (is_one_of("aAeEfFgG")) {
      text += formatted(flags + kind, std::bit_cast<double>(next(8)));
    } else if (kind == 's') {
      text += formatted(flags + kind, reader.text(next(8)).c_str());
    } else if (kind == 'p') {
      text += formatted("%#llx", static_cast<unsigned long long>(next(8)));
    } else if (kind == 'c' || size.empty() || size == "h" || size == "hh") {
      text += formatted(flags.append(kind == 'c' ? "" : size) + kind, static_cast<int>(next(4)));
    } else {
      text += formatted(flags + "ll" + kind, static_cast<long long>(next(8)));
    }
    format.remove_prefix(kind_at + 1);
  }
  return text.append(format);
}

// The sources are the places of the two parameters in local memory.
void print(const Instruction& in, Warp& warp, Mask lanes) {
  for_each_lane(lanes, [&](unsigned lane) {
    const Reader reader(warp, lane);
    const auto parameter = [&](unsigned i) {
      return reader.number(kLocalBase + warp.source(in, i)[lane], 8);
    };
    warp.block.observer.on_print(expand(reader, reader.text(parameter(0)), parameter(1)));
  });
}

}  // namespace

void decode_print(Decoder& decoder) {
  Instruction& in = decoder.instruction;
  for (const Operand& argument : decoder.elements(decoder.operand_count() - 1)) {
    if (in.source_count < 2 && argument.kind == Operand::Kind::kName && argument.name != "vprintf")
      in.add_source(decoder.symbol(argument).slot);
  }
  in.run = print;
}

}  // namespace spatter::ptx
