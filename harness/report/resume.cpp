#include "harness/report/resume.hpp"

#include <fmt/format.h>

#include <cstring>
#include <fstream>

#include "harness/measure/all_ranks.hpp"
#include "harness/results/result_json.hpp"
#include "text/input_error.hpp"
#include "text/text.hpp"

namespace spatter {
namespace {

constexpr std::uintmax_t kLargestFile = std::uintmax_t{1} << 30;
constexpr int kDeepest = 16;

// Empty if there is no file, or nothing in it.
std::string contents_of(const std::filesystem::path& path) {
  std::error_code is_absent;
  const std::uintmax_t size = std::filesystem::file_size(path, is_absent);
  if (is_absent) return {};
  if (size > kLargestFile) throw InputError("it is past the limit of 1 GiB");
  std::string text(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(text.data(), std::ssize(text)))
    throw InputError(fmt::format("it cannot be read: {}", std::strerror(errno)));
  return text;
}

Json parsed(const std::string& text) {
  int depth = 0;
  bool in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '"') in_string = !in_string;
    if (in_string) {
      i += text[i] == '\\' ? 1 : 0;
    } else if (text[i] == '[' || text[i] == '{') {
      if (++depth > kDeepest) throw InputError("it is not a JSON result of spatter_bench");
    } else if (text[i] == ']' || text[i] == '}') {
      --depth;
    }
  }
  return Json::parse(text);
}

void require_same(std::string_view what, const Json& then, const Json& now) {
  if (then == now) return;
  const auto shown = [](const Json& value) {
    return value.is_null() ? "none"
                           : in_quotes(value.is_string() ? value.get<std::string>() : value.dump());
  };
  throw InputError(fmt::format("its {} was {}, and is now {}", what, shown(then), shown(now)));
}

void require_same_run(const Json& then, const Json& now) {
  if (!then.contains("spatter_settings"))
    throw InputError("it does not record the flags of its run");
  for (const char* key : {"spatter_version", "compiler", "compiler_flags", "host_name", "ranks",
                          "hosts", "numa_binding"})
    require_same(key, then.value(key, Json()), now.value(key, Json()));
  if (then.at("spatter_settings").at("cases") != now.at("spatter_settings").at("cases"))
    throw InputError("its run had other cases: a flag, an input file or the backends differ");
  for (const auto& [key, value] : now.at("spatter_settings").items())
    require_same(key, then.at("spatter_settings").value(key, Json()), value);
  for (std::size_t i = 0; i < now.at("devices").size(); ++i) {
    const Json& device = now.at("devices").at(i);
    for (const auto& [key, value] : device.items()) {
      if (key == "pages_granted" || key == "energy_source") continue;  // they change in a run
      require_same(fmt::format("{} {}", device.at("backend").get<std::string>(), key),
                   then.at("devices").at(i).value(key, Json()), value);
    }
  }
}

// Rows that are compared must come from the same rounds, so a group is taken whole or run again.
// One with no row at all is tried again too.
void take_groups(const Json& file, std::vector<Comparison>& groups) {
  std::vector<Comparison> saved = groups;
  std::vector<CaseResult*> results;
  for (Comparison& group : saved) {
    for (CaseResult& result : group.results) results.push_back(&result);
  }
  read_results(file, results);
  for (std::size_t i = 0; i < groups.size(); ++i) {
    const auto any_is = [&](Status status) {
      return std::ranges::count(saved[i].results, status, &CaseResult::status) > 0;
    };
    if (any_is(Status::kMeasured) && !any_is(Status::kPending)) groups[i] = std::move(saved[i]);
  }
}

}  // namespace

void resume(const std::string& path, Json& context, std::vector<Comparison>& groups) {
  const auto on_all = [&](const std::function<void()>& step) {
    on_all_ranks([&] {
      const auto refuse = [&](std::string_view cause) {
        throw InputError(fmt::format("--resume: {}: {}. Leave out --resume to start again",
                                     printable(path), cause));
      };
      try {
        step();
      } catch (const InputError& error) {
        refuse(error.what());
      } catch (const Json::exception&) {
        refuse("it is not a JSON result of spatter_bench");
      }
    });
  };
  // The file may be on the first rank's own disk, and describes that rank's devices.
  std::string text;
  on_all([&] {
    if (world().is_root()) text = contents_of(path);
    if (!text.empty()) require_same_run(parsed(text).at("context"), context);
  });
  text = world().gather(text).front();
  on_all([&] {
    if (text.empty()) return;
    const Json file = Json::parse(text);
    take_groups(file, groups);
    const Json& then = file.at("context");
    context["spatter_resumed"] = then.value("spatter_resumed", 0) + 1;
    context["devices"] = then.at("devices");
    context["date"] = then.at("date").get<std::string>();
    context["warnings"] = then.at("warnings").get<std::vector<std::string>>();
  });
}

}  // namespace spatter
