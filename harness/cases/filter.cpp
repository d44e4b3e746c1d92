#include "harness/cases/filter.hpp"

#include <fmt/format.h>
#include <regex.h>

#include "text/input_error.hpp"
#include "text/text.hpp"

namespace spatter {

void apply_filter(const std::string& filter, std::vector<Case>& cases,
                  std::vector<std::string>& other_names) {
  if (cases.empty())
    throw InputError(
        "no case has this --kernel, --impl and --allocator in this sweep; try giving --elements");
  if (filter.empty() || filter == "all") return;
  const bool negated = filter.starts_with('-');
  regex_t regex;
  if (const int error =
          regcomp(&regex, filter.c_str() + (negated ? 1 : 0), REG_EXTENDED | REG_NOSUB)) {
    std::array<char, 128> cause{};
    regerror(error, &regex, cause.data(), cause.size());
    throw InputError(fmt::format("--benchmark_filter: {}: {}", in_quotes(filter), cause.data()));
  }
  const std::unique_ptr<regex_t, void (*)(regex_t*)> owner(&regex, regfree);
  const std::string example = cases.front().name();
  const auto is_left_out = [&](const std::string& name) {
    return (regexec(&regex, name.c_str(), 0, nullptr, 0) == 0) == negated;
  };
  std::erase_if(cases, [&](const Case& c) { return is_left_out(c.name()); });
  std::erase_if(other_names, is_left_out);
  if (cases.empty() && other_names.empty()) {
    throw InputError(
        fmt::format("--benchmark_filter: {} selects no case. Names look like {}; "
                    "--benchmark_list_tests shows them all",
                    in_quotes(filter), example));
  }
}

}  // namespace spatter
