#include "patterns/generators.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdlib>

#include "text/input_error.hpp"
#include "text/number.hpp"
#include "text/text.hpp"

namespace spatter {
namespace {

using Fields = std::vector<std::string_view>;

Index within_limit(Index length) {
  if (length > kMostIndices) {
    throw InputError(fmt::format("{} indices are past the limit of {}", length, kMostIndices));
  }
  return length;
}

Index given_length(const Fields& fields) { return within_limit(parse_integer(fields[1], 1)); }

Index laplacian_length(const Fields& fields) {
  const Index arm = checked_multiply(parse_integer(fields[1], 1), parse_integer(fields[2], 1));
  return within_limit(checked_add(checked_multiply(arm, 2), 1));
}

Index hydro_length(const Fields& /*fields*/) { return 73; }

Generated uniform(const Fields& fields) {
  const Index length = given_length(fields);
  const Index stride = parse_integer(fields[2]);
  const Index span = checked_multiply(length, stride);
  Generated result;
  if (fields.size() > 3)
    result.delta = lower_case(fields[3]) == "nr" ? span : parse_integer(fields[3]);
  result.indices.resize(length);
  for (Index i = 0; i < length; ++i) result.indices[i] = i * stride;
  return result;
}

Generated mostly_stride_1(const Fields& fields) {
  const Index length = given_length(fields);
  const auto places = parse_integers(fields[2], 0);
  const auto gaps = parse_integers(fields[3]);
  if (gaps.size() != 1 && gaps.size() != places.size()) {
    throw InputError(fmt::format("{} places need one gap or {} gaps, not {}", places.size(),
                                 places.size(), gaps.size()));
  }
  Generated result;
  if (const auto late = std::ranges::adjacent_find(places, std::greater_equal());
      late != places.end()) {
    result.warning = fmt::format(
        "MS1's place {} does not come after {}, so it and later ones get no gap, as in Spatter",
        late[1], late[0]);
  }
  result.indices.reserve(length);
  Index index = -1;
  std::size_t next = 0;
  for (Index i = 0; i < length; ++i) {
    const bool at_gap = next < places.size() && places[next] == i;
    index = checked_add(index, at_gap ? gaps[std::min(next++, gaps.size() - 1)] : 1);
    result.indices.push_back(index);
  }
  return result;
}

Generated laplacian(const Fields& fields) {
  const Index dimensions = parse_integer(fields[1], 1);
  const Index order = parse_integer(fields[2], 1);
  const Index edge = parse_integer(fields[3], 1);
  std::vector<Index> indices(laplacian_length(fields));
  const Index arm = dimensions * order;
  Index pitch = 1;
  for (Index dimension = 0; dimension < dimensions; ++dimension) {
    if (dimension > 0) pitch = checked_multiply(pitch, edge);
    for (Index step = 1; step <= order; ++step) {
      const Index place = dimension * order + step;
      indices[arm + place] = checked_multiply(step, pitch);
      indices[arm - place] = -indices[arm + place];
    }
  }
  const Index centre = indices.back();
  for (Index& index : indices) index = checked_add(index, centre);
  return {std::move(indices), 1};
}

// The centre, and 1 to 4 steps along the axes and the face diagonals of a cube.
Generated hydro(const Fields& fields) {
  constexpr Index kSteps = 4;
  const Index edge = parse_integer(fields[1], 1, Index{1} << 28);
  std::vector<Index> indices = {0};
  for (Index direction = 0; direction < 27; ++direction) {
    const Index x = direction % 3 - 1;
    const Index y = direction / 3 % 3 - 1;
    const Index z = direction / 9 - 1;
    const Index axes = std::abs(x) + std::abs(y) + std::abs(z);
    if (axes == 0 || axes == 3) continue;
    for (Index step = 1; step <= kSteps; ++step) {
      indices.push_back(step * (x + edge * (y + edge * z)));
    }
  }
  std::ranges::sort(indices);
  const Index lowest = indices.front();
  for (Index& index : indices) index -= lowest;
  return {std::move(indices), 1};
}

struct Generator {
  std::string_view name;
  std::string_view usage;
  std::size_t least_fields;
  std::size_t most_fields;
  Index (*length)(const Fields&);
  Generated (*expand)(const Fields&);
};

constexpr std::array<Generator, 5> kGenerators = {{
    {"uniform", "UNIFORM:length:stride[:delta|NR]", 3, 4, given_length, uniform},
    {"ms1", "MS1:length:places:gaps", 4, 4, given_length, mostly_stride_1},
    {"laplacian", "LAPLACIAN:dimensions:order:edge", 4, 4, laplacian_length, laplacian},
    {"xkp", "XKP:edge", 2, 2, hydro_length, hydro},
    {"hydro", "HYDRO:edge", 2, 2, hydro_length, hydro},
}};

template <class Result>
Result call(std::string_view spec, Result (*Generator::*function)(const Fields&)) {
  const Fields fields = split(spec, ':');
  const auto* generator = std::ranges::find(kGenerators, lower_case(fields[0]), &Generator::name);
  if (generator == kGenerators.end()) {
    throw InputError(in_quotes(fields[0]) +
                     " is not a generator: use UNIFORM, MS1, LAPLACIAN, XKP, HYDRO or a list");
  }
  return at_place(fmt::format("{} ({})", in_quotes(spec), generator->usage), [&] {
    if (fields.size() < generator->least_fields) throw InputError("too few fields");
    if (fields.size() > generator->most_fields) throw InputError("too many fields");
    return (generator->*function)(fields);
  });
}

}  // namespace

bool is_typed_list(std::string_view spec) {
  spec = trimmed(spec);
  return spec.empty() || std::isalpha(static_cast<unsigned char>(spec[0])) == 0;
}

bool names_a_file(std::string_view spec) {
  if (spec.find('/') != spec.npos) return true;
  if (!is_typed_list(spec))
    return spec.find(':') == spec.npos &&
           std::ranges::count(kGenerators, lower_case(spec), &Generator::name) == 0;
  const std::size_t point = spec.rfind('.');
  return point != spec.npos && spec.find_first_not_of("0123456789eE+-,] ", point + 1) != spec.npos;
}

Generated generate(std::string_view spec) {
  spec = trimmed(spec);
  if (is_typed_list(spec)) {
    if (spec.starts_with('[') && spec.ends_with(']'))
      spec = trimmed(spec.substr(1, spec.size() - 2));
    if (spec.ends_with(',')) spec.remove_suffix(1);
    if (spec.empty()) throw InputError("the pattern is empty");
    return {parse_integers(spec)};
  }
  return call(spec, &Generator::expand);
}

Index generated_size(std::string_view spec) {
  spec = trimmed(spec);
  return is_typed_list(spec) ? std::ranges::count(spec, ',') + 1 : call(spec, &Generator::length);
}

}  // namespace spatter
