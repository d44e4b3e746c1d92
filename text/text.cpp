#include "text/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <utf8.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <limits>
#include <numeric>

#include "text/input_error.hpp"

namespace spatter {
namespace {

constexpr std::size_t kLongestQuote = 60;

bool is_control(char32_t code) { return code < 0x20 || (code >= 0x7f && code < 0xa0); }

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 0; j < b.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j] ? 0 : 1);
      diagonal = row[j + 1];
      row[j + 1] = std::min({replaced, row[j] + 1, row[j + 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& c : result) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return result;
}

std::string upper_case(std::string_view text) {
  std::string result(text);
  for (char& c : result) {
    if (c >= 'a' && c <= 'z') c = static_cast<char>(c - 'a' + 'A');
  }
  return result;
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  const std::size_t first = text.find_first_not_of(kSpace);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kSpace) - first + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> fields;
  for (;;) {
    const std::size_t end = text.find(separator);
    fields.push_back(trimmed(text.substr(0, end)));
    if (end == std::string_view::npos) return fields;
    text.remove_prefix(end + 1);
  }
}

std::string printable(std::string_view text) {
  std::string result;
  const auto* invalid = utf8::find_invalid(text.begin(), text.end());
  for (const auto* next = text.begin(); next != text.end();) {
    const auto* start = next;
    if (start > invalid) invalid = utf8::find_invalid(start, text.end());
    const bool is_shown = start != invalid && !is_control(utf8::unchecked::next(next));
    if (start == invalid) ++next;
    for (const char byte : std::string_view(start, next)) {
      result += is_shown ? std::string(1, byte)
                         : fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
    }
  }
  return result;
}

std::string in_quotes(std::string_view text) {
  return fmt::format("'{}{}'", printable(text.substr(0, kLongestQuote)),
                     text.size() > kLongestQuote ? "..." : "");
}

std::string quoted_list(const std::vector<std::string>& texts) {
  constexpr std::size_t kMostShown = 8;
  std::string list;
  for (std::size_t i = 0; i < std::min(texts.size(), kMostShown); ++i)
    list += (i > 0 ? ", " : "") + in_quotes(texts[i]);
  return texts.size() > kMostShown ? list + ", ..." : list;
}

std::string json_string(std::string_view text) {
  std::string result = "\"";
  for (const char c : printable(text)) {
    if (c == '"' || c == '\\') result += '\\';
    result += c;
  }
  return result + '"';
}

std::string without_folders(std::string_view text) {
  std::string kept;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool starts_word = at == 0 ||
                             std::string_view(" ='\"(,:").find(text[at - 1]) != text.npos ||
                             (at >= 2 && text[at - 2] == '-');  // as in -I/usr/include
    const std::size_t last =
        text[at] == '/' && starts_word ? text.rfind('/', text.find_first_of(" ='\",:", at)) : at;
    if (last > at) {
      at = last;
    } else {
      kept += text[at];
    }
  }
  return kept;
}

std::string shareable_path(std::string_view path) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  const fs::path file = fs::path(path).lexically_normal();
  const fs::path below =
      file.is_absolute() ? file.lexically_relative(fs::current_path(ignored)) : file;
  const bool is_outside = below.empty() || *below.begin() == ".." ||
                          (file.is_absolute() && fs::current_path(ignored) == "/");
  return (is_outside ? file.filename() : below).string();
}

std::string shell_word(std::string_view text) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("/:._-,=").find(c) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? R"('\'')" : std::string(1, c);
  return word + '\'';
}

std::size_t position_among(std::string_view text, const std::vector<std::string_view>& words) {
  const auto found = std::ranges::find(words, lower_case(text));
  if (found == words.end())
    throw InputError(fmt::format("{} is none of {}", in_quotes(text), fmt::join(words, ", ")));
  return found - words.begin();
}

std::string_view nearest(std::string_view word, const std::vector<std::string_view>& candidates) {
  std::string_view best;
  std::size_t least = std::numeric_limits<std::size_t>::max();
  for (const std::string_view candidate : candidates) {
    const std::size_t distance = edit_distance(word.substr(0, kLongestQuote), candidate);
    if (distance < least) {
      least = distance;
      best = candidate;
    }
  }
  return best;
}

}  // namespace spatter
