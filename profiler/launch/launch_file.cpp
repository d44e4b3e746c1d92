#include "profiler/launch/launch_file.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <set>

#include "patterns/read/input_file.hpp"
#include "text/number.hpp"
#include "text/text.hpp"

namespace spatter::profiler {
namespace {

using Json = nlohmann::json;

constexpr int kDeepestNesting = 8;
constexpr std::size_t kMostObjects = 10'000;

Json parse_json(std::string_view text) {
  std::vector<std::set<std::string>> keys;
  std::size_t objects = 0;
  const auto check = [&](int depth, Json::parse_event_t event, Json& value) {
    if (depth > kDeepestNesting) throw InputError("it is nested deeper than a launch file can be");
    if (event == Json::parse_event_t::object_start) {
      if (++objects > kMostObjects)
        throw InputError(fmt::format("it has over {} objects", kMostObjects));
      keys.emplace_back();
    } else if (event == Json::parse_event_t::object_end) {
      keys.pop_back();
    } else if (event == Json::parse_event_t::key &&
               !keys.back().insert(value.get<std::string>()).second) {
      throw InputError(fmt::format("the key {} stands twice in one object",
                                   in_quotes(value.get<std::string>())));
    }
    return true;
  };
  try {
    return Json::parse(text, check, true, /*ignore_comments=*/true);
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();  // "[json.exception.NAME] CAUSE"
    throw InputError(printable(message.substr(message.find(' ') + 1, 200)));
  }
}

// A value as it would be typed on the command line.
std::string text_of(const Json& value) {
  if (value.is_string()) return value.get<std::string>();
  if (value.is_boolean()) return value.get<bool>() ? "1" : "0";
  if (!value.is_number())
    throw InputError(fmt::format("expected a number or a string, not {}", value.type_name()));
  return value.dump();
}

ptx::Dim3 dimensions_of(const Json& value) {
  if (!value.is_array()) return parse_dimensions(text_of(value));
  std::string text;
  for (const Json& size : value) text.append(text.empty() ? "" : ",").append(text_of(size));
  return parse_dimensions(text);
}

void read_arguments(const Json& arguments, LaunchRequest& request) {
  if (!arguments.is_structured()) throw InputError("expected an array or an object");
  for (const auto& item : arguments.items()) {
    if (item.value().is_null()) continue;
    at_place(in_quotes(item.key()),
             [&] { request.arguments.emplace_back(item.key(), text_of(item.value())); });
  }
}

[[noreturn]] void refuse_key(std::string_view key, const std::vector<std::string_view>& known) {
  throw InputError(fmt::format("there is no such key; did you mean '{}'?", nearest(key, known)));
}

LaunchRequest read_launch(const Json& launch) {
  if (!launch.is_object()) throw InputError("expected an object");
  LaunchRequest request;
  for (const auto& item : launch.items()) {
    const std::string& key = item.key();
    at_place(in_quotes(key), [&] {
      if (key == "kernel") {
        request.kernel = trimmed(text_of(item.value()));
      } else if (key == "grid") {
        request.grid = dimensions_of(item.value());
      } else if (key == "block") {
        request.block = dimensions_of(item.value());
      } else if (key == "shared") {
        request.shared_bytes = parse_integer(text_of(item.value()), 0);
      } else if (key == "args") {
        read_arguments(item.value(), request);
      } else {
        refuse_key(key, {"kernel", "grid", "block", "shared", "args"});
      }
    });
  }
  if (!launch.contains("grid")) throw InputError("it has no 'grid'");
  return request;
}

}  // namespace

ptx::Dim3 parse_dimensions(std::string_view text) {
  std::vector<std::int64_t> sizes = parse_integers(text, 1, INT32_MAX);
  if (sizes.size() > 3) throw InputError("there are at most three dimensions");
  sizes.resize(3, 1);
  return {static_cast<std::uint32_t>(sizes[0]), static_cast<std::uint32_t>(sizes[1]),
          static_cast<std::uint32_t>(sizes[2])};
}

std::vector<LaunchRequest> read_launch_file(const std::filesystem::path& path) {
  return read_file(path, [&](InputFile& file) {
    file.start_text();
    const std::string_view text = file.peek(InputFile::kWindow);
    if (text.size() >= InputFile::kWindow) throw InputError("a launch file must be under 1 MiB");
    const Json document = parse_json(text);
    if (!document.contains("launches") || !document["launches"].is_array() ||
        document["launches"].empty()) {
      throw InputError(R"(expected {"launches": [...]}, with at least one launch)");
    }
    for (const auto& item : document.items()) {
      if (item.key() != "launches")
        at_place(in_quotes(item.key()), [&] { refuse_key(item.key(), {"launches"}); });
    }
    std::vector<LaunchRequest> requests;
    for (const Json& launch : document["launches"]) {
      requests.push_back(
          at_place(fmt::format("launch {}", requests.size()), [&] { return read_launch(launch); }));
      requests.back().folder = path.parent_path();
    }
    return requests;
  });
}

}  // namespace spatter::profiler
