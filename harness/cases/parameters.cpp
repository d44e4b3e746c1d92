#include "harness/cases/parameters.hpp"

#include <fmt/format.h>

#include <array>
#include <bit>

#include "harness/cases/case.hpp"
#include "kernels/arrays/arrays.hpp"
#include "kernels/chase/chase.hpp"
#include "kernels/moves/form.hpp"
#include "patterns/zipf.hpp"
#include "text/input_error.hpp"
#include "text/number.hpp"
#include "text/text.hpp"

namespace spatter {
namespace {

using Text = std::string_view;

template <Index kLeast, Index kMost = INT64_MAX>
Value integer(Text text) {
  const Index number = parse_integer(text, kLeast, kMost);
  return {std::to_string(number), number};
}

Value word(Text text, const std::vector<Text>& words) {
  return {std::string(words[position_among(text, words)])};
}

// Of "f32" and the like, the number is the size in bytes.
Value sized(Text text, Text wide, Text narrow) {
  Value value = word(text, {wide, narrow});
  value.parsed = Index{value.text == wide ? 8 : 4};
  return value;
}

// In the order of Adds.
Value adds(Text text) {
  const std::vector<Text> words = {"atomic", "owned", "private"};
  const auto number = position_among(text, words);
  return {std::string(words[number]), static_cast<Index>(number)};
}

Value vec(Text text) {
  const Index number = parse_integer(text);
  if (number < 0 || number > kLargestVec || std::popcount(static_cast<unsigned>(number)) > 1)
    throw InputError(
        fmt::format("{} is not 0 (tuned) or a power of two up to {}", number, kLargestVec));
  return {std::to_string(number), number};
}

Value zipf(Text text) {
  const double alpha = parse_real(text) + 0.0;  // -0 is 0
  if (alpha < 0 || alpha > kSteepestZipf)
    throw InputError(fmt::format("{} is not from 0 to {}", in_quotes(text), kSteepestZipf));
  return {fmt::format("{}", alpha), alpha};
}

abc::geometry geometry_in(Text text) {
  if (lower_case(text) == "sx-aurora") return abc::geometry::sx_aurora();
  const auto fields = split(text, 'x');
  if (fields.size() != 2)
    throw InputError(in_quotes(text) + " is neither BANKSxBYTES, such as 64x64, nor sx-aurora");
  const Index cell = parse_integer(fields[1], 64, 1 << 20);  // vector loads need whole lines
  if ((cell & (cell - 1)) != 0)
    throw InputError(fmt::format("a cell of {} bytes is not a power of two", cell));
  return {static_cast<std::size_t>(parse_integer(fields[0], 1, (1 << 30) / cell)),
          static_cast<std::size_t>(cell)};
}

Value geometry(Text text) {
  const abc::geometry banks = geometry_in(text);
  return {fmt::format("{}x{}", banks.banks(), banks.cell_bytes()), banks};
}

Value byte_range(Text text) {
  if (lower_case(text) == "all" || lower_case(text) == "whole") return {"all", ByteRange()};
  const auto fields = split(text, text.find(':') != Text::npos ? ':' : '-');
  if (fields.size() != 2)
    throw InputError(in_quotes(text) + " is neither 'all' nor BEGIN:END in bytes");
  const Index begin = parse_integer(fields[0], 0, INT64_MAX - 1);
  const Index end = parse_integer(fields[1], begin + 1);
  return {fmt::format("{}-{}", begin, end), ByteRange{begin, end}};
}

bool has_indices(const Case& c) { return c.kernel->has_indices(); }

using enum Role;

// clang-format off
constexpr auto kParameters = std::to_array<Parameter>({
    {.key = "elements", .role = kAxis, .value_help = "N", .help = "Accesses in a pass (4194304 for gathers and scatters)",
     .parse = integer<1>, .name = "n"},
    {.key = "stride", .role = kAxis, .value_help = "N", .help = "Distance between indices (1)",
     .parse = integer<1>, .applies = has_indices},
    {.key = "rand", .role = kAxis, .value_help = "N",
     .help = "Percent of the indices that are shuffled (0)",
     .parse = integer<0, 100>, .applies = has_indices},
    {.key = "rows", .role = kPattern, .value_help = "N",
     .help = "Draw the indices from a table of N rows (1048576)",
     .parse = integer<1, Index{1} << 40>, .fallback = "1048576"},
    {.key = "zipf", .role = kPattern, .value_help = "ALPHA",
     .help = "The table's k-th row has weight k^-ALPHA (0: uniform)",
     .parse = zipf, .fallback = "0"},
    {.key = "vec", .role = kAxis, .value_help = "N",
     .help = "Elements a work item moves: 1, 2, 4 ... 64 (0: tuned)", .parse = vec, .fallback = "0"},
    {.key = "block", .role = kAxis, .value_help = "N",
     .help = "Work items in a block, group or chunk (0: tuned)",
     .parse = integer<0, kLargestBlock>, .fallback = "0"},
    {.key = "arrays", .role = kAxis, .value_help = "N", .help = "VectorAdd: arrays in the loop",
     .parse = integer<2, kMostFields>},
    {.key = "offset", .role = kAxis, .value_help = "N",
     .help = "VectorAdd: scan these distances d between arrays",
     .parse = integer<0, 1 << 30>, .fallback = "0", .name = "d"},
    {.key = "grid", .role = kAxis, .value_help = "N", .help = "The CFD kernels: edge of the grid",
     .parse = integer<kLeastGridEdge, 1 << 18>, .name = "n"},
    {.key = "chains", .role = kAxis, .value_help = "N",
     .help = "Chase: chains that a thread, or a GPU, follows (1)", .parse = integer<1, kMostChains>},

    {.key = "type", .role = kShape, .value_help = "f64|f32", .help = "The element (f64)",
     .parse = [](Text t) { return sized(t, "f64", "f32"); }, .fallback = "f64"},
    {.key = "index", .role = kShape, .value_help = "i64|i32",
     .help = "The index, as the kernel reads it (i64)",
     .parse = [](Text t) { return sized(t, "i64", "i32"); }, .fallback = "i64",
     .applies = has_indices},
    {.key = "width", .role = kShape, .value_help = "N",
     .help = "An index selects a row of N neighbouring elements (1)",
     .parse = integer<1, kLargestWidth>, .fallback = "1"},
    {.key = "fields", .role = kShape, .value_help = "N",
     .help = "Separate arrays on each side, through the one list (1)",
     .parse = integer<1, kMostFields>, .fallback = "1"},
    {.key = "bag", .role = kShape, .value_help = "N",
     .help = "GatherSum, SpMV, GatherChain: indices in each sum (1)",
     .parse = integer<1, kLargestBag>, .fallback = "1",
     .applies = [](const Case& c) { return c.kernel->effect == Effect::kSums; }},
    {.key = "adds", .role = kShape, .value_help = "atomic|owned|private",
     .help = "How threads share the cells that they add to (atomic)",
     .parse = adds, .fallback = "atomic",
     .applies = [](const Case& c) { return c.kernel->effect == Effect::kAdds; }},

    {.key = "impl", .role = kRun, .value_help = "NAME",
     .help = "tuned (default), plain (the paper's loop) or a variant",
     .parse = [](Text t) { return Value{lower_case(t)}; }, .fallback = kTuned},
    {.key = "pages", .role = kRun, .value_help = "huge|base", .help = "Pages to ask for (huge)",
     .parse = [](Text t) { return word(t, {"huge", "base"}); }, .fallback = "huge"},
    {.key = "threads", .role = kRun, .value_help = "N",
     .help = "OpenMP threads (one for each allowed core)", .parse = integer<1, kMostThreads>,
     .name = "omp_threads", .alias = "omp-threads", .needs = &Capabilities::set_threads},
    {.key = "bank-geometry", .role = kRun, .value_help = "BANKSxBYTES",
     .help = "What padded spreads arrays over (L1's sets), or sx-aurora",
     .parse = geometry, .name = "banks", .takes_list = false},
    {.key = "worksets", .role = kRun, .value_help = "N",
     .help = "Copies of the buffers to rotate through",
     .parse = integer<1, kMostWorksets>, .takes_list = false},
    {.key = "seed", .role = kRun, .value_help = "N", .help = "Seed of the shuffle or the draws (1)",
     .parse = integer<0>, .fallback = "1", .takes_list = false,
     .applies = [](const Case& c) { return c.benchmark->is_random(c); }},
    {.key = "scaling", .role = kRun, .value_help = "weak|strong",
     .help = "Under MPI: each rank has the whole pattern, or a slice",
     .parse = [](Text t) { return word(t, {"weak", "strong"}); }, .fallback = "weak",
     .takes_list = false, .applies = [](const Case& c) { return c.ranks > 1; }},
    {.key = "l2-persist", .role = kRun, .value_help = "[=BEGIN:END]",
     .help = "CUDA: keep the source, or these bytes of it, in the L2",
     .parse = byte_range, .takes_list = false, .implied = "all", .needs = &Capabilities::persist_l2},
});
// clang-format on

}  // namespace

std::span<const Parameter> all_parameters() { return kParameters; }

const Parameter& parameter_named(std::string_view key) {
  const auto* found = std::ranges::find(kParameters, key, &Parameter::key);
  if (found == kParameters.end()) throw std::logic_error(fmt::format("{} is no parameter", key));
  return *found;
}

Setting parse_setting(std::string_view key, std::string_view text) {
  const Parameter& parameter = parameter_named(key);
  return {&parameter, std::make_shared<const Value>(parameter.parse(text))};
}

const Value* fallback_of(const Parameter& parameter) {
  static const auto values = [] {
    std::array<Value, kParameters.size()> all;
    std::ranges::transform(kParameters, all.begin(), [](const Parameter& row) {
      return row.fallback.empty() ? Value() : row.parse(row.fallback);
    });
    return all;
  }();
  return parameter.fallback.empty() ? nullptr : &values[&parameter - kParameters.data()];
}

}  // namespace spatter
