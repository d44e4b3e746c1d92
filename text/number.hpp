#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

namespace spatter {

/// A whole number typed as 4194304, -8, 4Mi, 4M, 2^22 or 1e6. Throws InputError for anything
/// that is not wholly understood, is not whole, or lies outside [least, most].
std::int64_t parse_integer(std::string_view text,
                           std::int64_t least = -std::numeric_limits<std::int64_t>::max(),
                           std::int64_t most = std::numeric_limits<std::int64_t>::max());

/// The same for a list with commas.
std::vector<std::int64_t> parse_integers(
    std::string_view text, std::int64_t least = -std::numeric_limits<std::int64_t>::max(),
    std::int64_t most = std::numeric_limits<std::int64_t>::max());

/// A finite decimal number, or InputError.
double parse_real(std::string_view text);

/// Arithmetic on sizes that users control: overflow is an InputError.
std::int64_t checked_add(std::int64_t a, std::int64_t b);
std::int64_t checked_multiply(std::int64_t a, std::int64_t b);

constexpr std::int64_t ceil_div(std::int64_t a, std::int64_t b) { return a / b + (a % b > 0); }
constexpr std::int64_t round_up(std::int64_t a, std::int64_t b) { return ceil_div(a, b) * b; }

/// Two or three significant digits, and no exponent.
std::string figure(double value);

/// "512 B", "32.0 KiB", "4.1 GiB".
std::string format_bytes(double bytes);

}  // namespace spatter
