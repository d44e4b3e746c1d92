#include "benchmarks/cases/filter.hpp"

#include <fmt/format.h>
#include <regex.h>

#include "patterns/input_error.hpp"
#include "patterns/text.hpp"

namespace spatter {

std::vector<Case> filtered(std::vector<Case> cases, const std::string& filter) {
  if (cases.empty())
    throw InputError(
        "no case has this --kernel, --impl and --allocator in this sweep; try giving --elements");
  if (filter.empty() || filter == "all") return cases;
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
  std::erase_if(cases, [&](const Case& c) {
    return (regexec(&regex, c.name().c_str(), 0, nullptr, 0) == 0) == negated;
  });
  if (cases.empty()) {
    throw InputError(
        fmt::format("--benchmark_filter: {} selects no case. Names look like {}; "
                    "--benchmark_list_tests shows them all",
                    in_quotes(filter), example));
  }
  return cases;
}

}  // namespace spatter
