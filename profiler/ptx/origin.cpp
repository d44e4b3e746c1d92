#include "profiler/ptx/origin.hpp"

#include <algorithm>

namespace spatter::ptx {
namespace {

constexpr std::size_t kMostNamed = kHardware - kFirstContents - 1;

std::size_t place_in(std::vector<std::string>& list, const std::string& description) {
  const std::size_t place = std::find(list.begin(), list.end(), description) - list.begin();
  if (place == list.size() && place < kMostNamed) list.push_back(description);
  return place;
}

}  // namespace

Origin Origins::argument(const std::string& description) {
  return 1 + place_in(arguments_, description);
}

Origin Origins::contents(const std::string& description) {
  return kFirstContents + place_in(contents_, description);
}

std::string Origins::describe(Origin origin) const {
  if (origin == kHardware) return "a clock or the number of a multiprocessor";
  if (origin == kUndefined) return "a value that was never written";
  const auto& list = is_argument(origin) ? arguments_ : contents_;
  const std::size_t place = origin - (is_argument(origin) ? 1 : kFirstContents);
  if (place < list.size()) return list[place];
  return is_argument(origin) ? "an argument" : "the contents of a buffer";
}

}  // namespace spatter::ptx
