#include "profiler/source/kernel_names.hpp"

#include <cxxabi.h>
#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdlib>
#include <map>
#include <memory>

#include "text/input_error.hpp"
#include "text/number.hpp"
#include "text/text.hpp"

namespace spatter::profiler {
namespace {

constexpr std::size_t kMostNamesShown = 10;
constexpr std::size_t kWidestLabel = 80;

// Back-references (S3_, T0_) let 400 letters stand for terabytes, and the demangler has no limit.
// Each use of one can add at most another copy of all that came before.
bool may_be_enormous(std::string_view symbol) {
  constexpr double kLongestName = 1 << 26;
  std::map<std::string_view, int> uses;
  for (std::size_t start = 0; (start = symbol.find_first_of("ST", start)) != symbol.npos; ++start) {
    const std::string_view word = symbol.substr(start, 4);
    const std::size_t end = word.find_first_not_of("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    if (end != word.npos && word[end] == '_') ++uses[word.substr(0, end)];
  }
  auto length = static_cast<double>(symbol.size());
  for (const auto& [reference, count] : uses) length *= 1 + count;
  return length > kLongestName;
}

// The places of `wanted` outside all brackets, last first. An opening bracket is outside itself.
std::vector<std::size_t> outermost(std::string_view text, char wanted) {
  std::vector<std::size_t> places;
  int depth = 0;
  for (std::size_t i = text.size(); i-- > 0;) {
    if (text[i] == ')' || text[i] == '>' || text[i] == ']' || text[i] == '}') ++depth;
    if (text[i] == '(' || text[i] == '<' || text[i] == '[' || text[i] == '{') --depth;
    if (depth == 0 && text[i] == wanted) places.push_back(i);
  }
  return places;
}

std::string without_namespaces(std::string_view name) {
  std::string result;
  for (std::size_t scope = 0; (scope = name.find("::")) != name.npos;) {
    result += name.substr(0, scope);
    name.remove_prefix(scope + 2);
    const std::size_t end = result.size();
    constexpr std::string_view kAnonymous = "(anonymous namespace)";
    if (result.ends_with(kAnonymous)) result.resize(end - kAnonymous.size());
    while (!result.empty() && (std::isalnum(result.back() & 0xff) != 0 || result.back() == '_'))
      result.pop_back();
    if (result.size() == end) result += "::";
  }
  return result.append(name);
}

std::string with_depth(std::string_view name, int deepest) {
  std::string result;
  int depth = 0;
  for (const char c : name) {
    depth -= c == '>';
    if (depth <= deepest) result += c;
    if (c == '<' && depth++ == deepest) result += "...";
  }
  return result;
}

// Of a symbol that is too large to demangle: the last of the names that open it, each of which
// follows its length.
std::string function_in(std::string_view symbol) {
  const bool is_nested = symbol.starts_with("_ZN");
  std::string_view rest = symbol.substr(is_nested ? 3 : 2);
  std::string_view name = symbol;
  do {
    std::size_t length = 0;
    const auto [end, error] = std::from_chars(rest.begin(), rest.end(), length);
    if (error != std::errc()) break;
    rest.remove_prefix(end - rest.begin());
    name = rest.substr(0, length);
    rest.remove_prefix(name.size());
  } while (is_nested);
  return std::string(name).append(name != symbol && rest.starts_with('I') ? "<...>" : "");
}

bool is_newer(std::string_view target, std::string_view other) {
  const auto digits = [](std::string_view name) { return name.find_last_of("0123456789"); };
  return std::pair(digits(target), target) > std::pair(digits(other), other);
}

std::string list_of(const std::vector<Kernel>& kernels) {
  std::string list;
  for (std::size_t i = 0; i < std::min(kernels.size(), kMostNamesShown); ++i) {
    list.append("\n  ").append(printable(abridged(demangled(kernels[i].function->name))));
  }
  if (kernels.size() > kMostNamesShown) list += "\n  ... (--list shows all)";
  return list;
}

}  // namespace

std::string demangled(std::string_view symbol) {
  std::string name(symbol);
  if (!symbol.starts_with("_Z") || may_be_enormous(symbol)) return name;
  const std::unique_ptr<char, void (*)(void*)> result(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
  if (!result) return name;
  // Numba fills a name with tags of a hundred letters.
  name.clear();
  std::string_view rest = result.get();
  for (std::size_t tag = 0; (tag = rest.find("[abi:")) != std::string_view::npos;) {
    name += rest.substr(0, tag);
    rest.remove_prefix(std::min(rest.find(']', tag), rest.size() - 1) + 1);
  }
  return name.append(rest);
}

std::string short_name(std::string_view symbol) {
  std::string name = demangled(symbol);
  if (const auto opening = outermost(name, '('); name.ends_with(')') && !opening.empty()) {
    name.resize(opening[0]);
  }
  return name.starts_with("void ") ? name.substr(5) : name;
}

std::string abridged(std::string_view name) {
  if (name.size() <= kWidestLabel) return std::string(name);
  std::string result = without_namespaces(name);
  for (int depth = 3; depth > 0 && result.size() > kWidestLabel; --depth)
    result = with_depth(result, depth);
  // The last template arguments go first.
  const std::size_t comma = result.rfind(", ", kWidestLabel - 6);
  if (result.size() > kWidestLabel && result.ends_with('>') && comma != result.npos)
    result.replace(comma, result.size(), ", ...>");
  if (result.size() > kWidestLabel) result.replace(kWidestLabel - 3, result.size(), "...");
  return result;
}

std::string label_of(std::string_view symbol) {
  const std::string name = short_name(symbol);
  return abridged(name == symbol && symbol.starts_with("_Z") ? function_in(symbol) : name);
}

bool is_kernel_number(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == text.npos;
}

bool name_holds(std::string_view symbol, std::string_view part) {
  if (part.starts_with("_Z")) return symbol.find(part) != symbol.npos;
  return demangled(symbol).find(part) != std::string::npos ||
         label_of(symbol).find(part) != std::string::npos;
}

std::vector<std::string> parameter_types(const ptx::Function& kernel) {
  std::vector<std::string> types(kernel.parameters.size());
  const std::string name = demangled(kernel.name);
  const auto opening = outermost(name, '(');
  if (!name.ends_with(')') || opening.empty()) return types;
  std::string_view list =
      std::string_view(name).substr(opening[0] + 1, name.size() - opening[0] - 2);
  const auto commas = outermost(list, ',');
  if (commas.size() + 1 != types.size()) return types;
  for (std::size_t i = 0; i < commas.size(); ++i) {
    types[commas.size() - i] = trimmed(list.substr(commas[i] + 1));
    list = list.substr(0, commas[i]);
  }
  types[0] = list;
  return types;
}

std::vector<Kernel> kernels_of(const std::vector<ptx::Module>& modules) {
  std::vector<Kernel> kernels;
  std::map<std::string_view, std::size_t> places;
  for (const ptx::Module& module : modules) {
    for (const ptx::Function* function : module.kernels()) {
      const auto [place, is_new] = places.try_emplace(function->name, kernels.size());
      if (is_new) {
        kernels.push_back({&module, function});
      } else if (is_newer(module.target, kernels[place->second].module->target)) {
        kernels[place->second] = {&module, function};
      }
    }
  }
  return kernels;
}

Kernel find_kernel(const std::vector<Kernel>& kernels, std::string_view name) {
  if (is_kernel_number(name) && name.size() < 10) {
    const std::int64_t number = parse_integer(name);
    if (number >= 1 && number <= std::ssize(kernels)) return kernels[number - 1];
  }
  std::vector<Kernel> exact;
  std::vector<Kernel> partial;
  for (const Kernel& kernel : kernels) {
    const std::string_view symbol = kernel.function->name;
    if (symbol == name || short_name(symbol) == name) exact.push_back(kernel);
    if (name_holds(symbol, name)) partial.push_back(kernel);
  }
  const std::vector<Kernel>& found = exact.empty() ? partial : exact;
  if (found.size() == 1) return found[0];
  if (kernels.empty()) throw InputError("the PTX has no kernel");
  if (name.empty()) throw InputError("name one of the kernels (--kernel):" + list_of(kernels));
  if (found.empty()) {
    throw InputError(
        fmt::format("no kernel's name holds {}; there are:{}", in_quotes(name), list_of(kernels)));
  }
  throw InputError(fmt::format("{} fits several kernels:{}", in_quotes(name), list_of(found)));
}

}  // namespace spatter::profiler
