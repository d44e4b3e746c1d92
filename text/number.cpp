#include "text/number.hpp"

#include <fmt/format.h>

#include <array>
#include <charconv>
#include <cmath>
#include <optional>
#include <utility>

#include "text/input_error.hpp"
#include "text/text.hpp"

namespace spatter {
namespace {

[[noreturn]] void overflow() { throw InputError("the size overflows 64 bits"); }

std::optional<std::int64_t> digits(std::string_view text) {
  if (text.empty() || text.find_first_not_of("0123456789") != std::string_view::npos) return {};
  std::int64_t value = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), value).ec != std::errc()) overflow();
  return value;
}

std::int64_t power(std::int64_t base, std::int64_t exponent) {
  if (base <= 1) return exponent == 0 ? 1 : base;
  std::int64_t result = 1;
  for (; exponent > 0; --exponent) result = checked_multiply(result, base);
  return result;
}

// Decimal notation is worked out in integers: a double would round indices above 2^53.
std::optional<std::int64_t> decimal(std::string_view text) {
  std::int64_t exponent = 0;
  if (const std::size_t e = text.find_first_of("eE"); e != std::string_view::npos) {
    std::string_view tail = text.substr(e + 1);
    const bool negative = tail.starts_with('-');
    if (negative || tail.starts_with('+')) tail.remove_prefix(1);
    const auto magnitude = digits(tail);
    if (!magnitude) return {};
    exponent = negative ? -*magnitude : *magnitude;
    text = text.substr(0, e);
  }
  std::string mantissa(text);
  if (const std::size_t point = mantissa.find('.'); point != std::string::npos) {
    mantissa.erase(point, 1);
    exponent = checked_add(exponent, -static_cast<std::int64_t>(mantissa.size() - point));
  }
  for (; exponent < 0 && mantissa.size() > 1 && mantissa.back() == '0'; ++exponent) {
    mantissa.pop_back();
  }
  const auto value = digits(mantissa);
  if (!value || *value == 0) return value;
  if (exponent < 0) return {};
  return checked_multiply(*value, power(10, exponent));
}

std::optional<std::int64_t> magnitude_of(std::string_view text) {
  if (const auto plain = digits(text)) return plain;
  if (const std::size_t caret = text.find('^'); caret != std::string_view::npos) {
    const auto base = digits(text.substr(0, caret));
    const auto exponent = digits(text.substr(caret + 1));
    if (!base || !exponent) return {};
    return power(*base, *exponent);
  }
  const bool binary = text.ends_with('i');
  const std::string_view rest = text.substr(0, text.size() - (binary ? 1 : 0));
  const std::size_t prefix =
      rest.empty() ? std::string_view::npos
                   : std::string_view("KMGT").find(rest.back() == 'k' ? 'K' : rest.back());
  if (prefix == std::string_view::npos) return decimal(text);
  const auto value = digits(rest.substr(0, rest.size() - 1));
  if (!value) return {};
  return checked_multiply(*value, power(binary ? 1024 : 1000, std::int64_t(prefix) + 1));
}

}  // namespace

std::int64_t parse_integer(std::string_view text, std::int64_t least, std::int64_t most) {
  // Files hold hundreds of millions of plain numbers.
  std::int64_t plain = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), plain);
  if (error == std::errc() && stop == text.data() + text.size() && plain >= least && plain <= most)
    return plain;
  std::string_view rest = trimmed(text);
  const bool negative = rest.starts_with('-');
  if (negative || rest.starts_with('+')) rest.remove_prefix(1);
  std::optional<std::int64_t> magnitude;
  try {
    magnitude = magnitude_of(rest);
  } catch (const InputError&) {
    throw InputError(in_quotes(text) + " overflows 64 bits");
  }
  if (!magnitude) {
    throw InputError(in_quotes(text) + " is not a whole number (such as 4096, 4Ki, 2^12 or 1e6)");
  }
  const std::int64_t value = negative ? -*magnitude : *magnitude;
  if (value < least) throw InputError(fmt::format("{} is less than {}", in_quotes(text), least));
  if (value > most) throw InputError(fmt::format("{} is more than {}", in_quotes(text), most));
  return value;
}

std::vector<std::int64_t> parse_integers(std::string_view text, std::int64_t least,
                                         std::int64_t most) {
  std::vector<std::int64_t> values;
  for (;;) {
    const std::size_t comma = text.find(',');
    values.push_back(parse_integer(text.substr(0, comma), least, most));
    if (comma == std::string_view::npos) return values;
    text.remove_prefix(comma + 1);
  }
}

double parse_real(std::string_view text) {
  const std::string_view number = trimmed(text);
  double value = 0;
  const auto [end, error] = std::from_chars(number.data(), number.data() + number.size(), value);
  if (error != std::errc() || end != number.data() + number.size() || !std::isfinite(value)) {
    throw InputError(in_quotes(text) + " is not a number");
  }
  return value;
}

std::int64_t checked_add(std::int64_t a, std::int64_t b) {
  std::int64_t sum = 0;
  if (__builtin_add_overflow(a, b, &sum)) overflow();
  return sum;
}

std::int64_t checked_multiply(std::int64_t a, std::int64_t b) {
  std::int64_t product = 0;
  if (__builtin_mul_overflow(a, b, &product)) overflow();
  return product;
}

std::string figure(double value) {
  return fmt::format("{:.{}f}", value, value >= 20 ? 0 : value >= 2 ? 1 : value >= 0.1 ? 2 : 4);
}

std::string format_bytes(double bytes) {
  constexpr std::array kUnits = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  std::size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < kUnits.size(); ++unit) bytes /= 1024;
  return fmt::format("{:.{}f} {}", bytes, unit == 0 ? 0 : 1, kUnits[unit]);
}

}  // namespace spatter
