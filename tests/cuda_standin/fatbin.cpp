#include "tests/cuda_standin/fatbin.hpp"

#include <cstdint>
#include <cstring>

#include "tests/cuda_standin/settings.hpp"

namespace spatter::standin {
namespace {

template <class Value>
Value read_at(const void* start, std::size_t offset) {
  Value value;
  std::memcpy(static_cast<void*>(&value), static_cast<const char*>(start) + offset, sizeof value);
  return value;
}

}  // namespace

std::string ptx_of(const void* wrapper) {
  constexpr std::uint16_t kPtxEntry = 1;
  if (read_at<std::uint32_t>(wrapper, 0) != 0x466243b1) give_up("a fatbin's wrapper has changed");
  const auto* fatbin = read_at<const char*>(wrapper, 8);
  if (read_at<std::uint32_t>(fatbin, 0) != 0xba55ed50) give_up("a fatbin's header has changed");
  const char* entry = fatbin + read_at<std::uint16_t>(fatbin, 6);
  const char* const end = entry + read_at<std::uint64_t>(fatbin, 8);
  while (entry < end) {
    const char* payload = entry + read_at<std::uint32_t>(entry, 4);
    const auto size = read_at<std::uint64_t>(entry, 8);
    if (payload == entry || payload > end || size > static_cast<std::uint64_t>(end - payload)) {
      give_up("a fatbin's entries have changed");
    }
    if (read_at<std::uint16_t>(entry, 0) == kPtxEntry) {
      std::string text(payload, strnlen(payload, size));
      if (text.find(".entry") == std::string::npos)
        give_up("compile with -Xfatbin=-compress=false");
      return text;
    }
    entry = payload + size;
  }
  give_up("an object has no PTX; CMAKE_CUDA_ARCHITECTURES needs one that is not -real");
}

}  // namespace spatter::standin
