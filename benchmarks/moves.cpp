// Gathers and scatters. For each access j, and each field and element of its row:
//
//   Copy           t[j]        = s[j]              ScatterAdd   t[p[j]]    += s[j]
//   Gather         t[j]        = s[g[j]]           GSAdd        t[p[j]]    += s[g[j]]
//   Scatter        t[p[j]]     = s[j]              Count        t[p[j]]    += 1
//   GS             t[p[j]]     = s[g[j]]
//   GatherMulti    t[j]        = s[g[i[j]]]
//   ScatterMulti   t[p[i[j]]]  = s[j]
//
// ScatterAtomic, GSAtomic and ScatterMultiAtomic store by atomic exchange.
#include "benchmarks/moves.hpp"

#include "patterns/zipf.hpp"
#include "text/input_error.hpp"
#include "text/number.hpp"

namespace spatter {
namespace {

Pattern shaped(Pattern pattern, const Case& c) {
  pattern.shape = {.element_bytes = static_cast<int>(c.number("type")),
                   .index_bytes = static_cast<int>(c.number("index")),
                   .width = c.number("width"),
                   .fields = static_cast<int>(c.number("fields")),
                   .bag = c.number("bag")};
  return pattern;
}

Pattern uniform(const Case& c) {
  const Index n = c.number("elements");
  const Index stride = c.number("stride");
  at_place(std::to_string(n) + " elements at stride " + std::to_string(stride),
           [&] { return checked_multiply(checked_multiply(n, stride), 32); });
  const auto shuffled_pct = static_cast<int>(c.number("rand"));
  return shaped(uniform_pattern(c.kernel->sides, n, stride, shuffled_pct, c.number("seed")), c);
}

Pattern table(const Case& c) {
  return shaped(table_pattern(c.kernel->sides, c.number("elements"), c.number("rows"),
                              c.get<double>("zipf").value_or(0), c.number("seed")),
                c);
}

constexpr Index kN = Index{1} << 22;

}  // namespace

const Benchmark kUniform{
    .function = BM_Passes,
    .pattern = "uniform",
    .kernels = {"Copy", "Gather", "Scatter", "GS", "ScatterAdd", "ScatterAtomic", "GatherMulti",
                "ScatterMulti", "GSAdd", "GatherSum", "GSAtomic", "ScatterMultiAtomic", "SpMV",
                "GatherChain", "Count"},
    .axes = {{"elements", kN}, {"stride", 1}, {"rand", 0}, {"vec", 0}, {"block", 0}},
    .options = {"type", "index", "width", "fields", "bag", "adds"},
    .pattern_of = uniform,
    .rotation = Rotation::kColdCaches,
    .is_random = [](const Case& c) { return c.number("rand") > 0; }};

const Benchmark kTable{
    .function = BM_Passes,
    .pattern = "table",
    .kernels = {"Gather", "Scatter", "GS", "ScatterAdd", "ScatterAtomic", "GSAdd", "GatherSum",
                "SpMV", "GatherChain", "Count"},
    .axes = {{"elements", kN}, {"vec", 0}, {"block", 0}},
    .options = {"rows", "zipf", "type", "index", "width", "fields", "bag", "adds"},
    .pattern_of = table,
    .rotation = Rotation::kColdCachesWhileSmall,
    .is_random = [](const Case&) { return true; }};

void add_rows(Sweep& sweep, std::string_view kernel, Index width, Sweep::Options options) {
  options.insert(options.end(), {{"type", "f32"},
                                 {"width", std::to_string(width)},
                                 {"rows", std::to_string((Index{1} << 27) / width)}});
  sweep.add(kTable, {kernel}, options)
      .ArgsProduct({{std::min(kN, (Index{1} << 25) / width)}, {0}, {0}});
}

namespace {

// Decks, lists and matrices.
const Benchmark kUsersOwn{.function = BM_Passes,
                          .pattern = "",
                          .kernels = kUniform.kernels,
                          .axes = {{"vec", 0}, {"block", 0}},
                          .options = kUniform.options,
                          .pattern_of = [](const Case& c) { return shaped(c.user->pattern, c); }};

using benchmark::CreateRange;

// For quick and standard. At kN a shuffled pass mostly hits in a GPU's L2.
void add_headline_rows(Sweep& sweep) {
  sweep.add(kUniform, {"Gather", "Scatter"})
      .OnGpus()
      .ArgsProduct({{Index{1} << 26}, CreateRange(1, 8, 2), {0, 100}, {0}, {0}});
  // What padding gains depends on the loop, so this case also has the loop that users have.
  for (const char* impl : {"tuned", "plain"}) {
    sweep.add(kUniform, {"Gather"}, {{"fields", "8"}, {"impl", impl}})
        .ArgsProduct({{1 << 20}, {1}, {0}, {0}, {0}});
  }
}

void quick(Sweep& sweep) {
  sweep.add(kUniform, {"Gather", "Scatter"})
      .ArgsProduct({{kN}, CreateRange(1, 32, 2), {0, 100}, {0}, {0}});
  add_headline_rows(sweep);
}

void standard(Sweep& sweep) {
  sweep.add(kUniform, {"Copy"}).ArgsProduct({{kN}, {1}, {0}, {0}, {0}});
  sweep.add(kUniform, {"Gather", "Scatter", "GS"})
      .ArgsProduct({{kN}, CreateRange(1, 128, 2), {0, 100}, {0}, {0}})
      .ArgsProduct({{kN}, {8}, {10, 50}, {0}, {0}})
      .ArgsProduct({{kN}, {1}, {0}, CreateRange(1, 16, 2), {0}})
      .ArgsProduct({{kN}, {1}, {0}, {0}, CreateRange(16, 1024, 4)});
  sweep.add(kUniform, {"ScatterAdd", "ScatterAtomic"})
      .ArgsProduct({{kN}, {1, 8}, {0, 100}, {0}, {0}});
  add_headline_rows(sweep);
}

void paper(Sweep& sweep) {
  const auto blocks =
      sweep.backend_can().group_work ? CreateRange(1, 16, 2) : std::vector<Index>{0};
  sweep.add(kUniform, {"Gather", "Scatter", "GS"}, {{"impl", "plain"}, {"pages", "base"}})
      .ArgsProduct({{kN}, CreateRange(1, 128, 2), {0, 100}, CreateRange(1, 64, 2), blocks});
}

void shapes(Sweep& sweep) {
  for (const Index width : CreateRange(1, 1024, 2)) {
    add_rows(sweep, "Gather", width, {});
    add_rows(sweep, "Scatter", width, {});
    if (width <= 16) add_rows(sweep, "Gather", width, {{"index", "i32"}});
  }
  for (const char* zipf : {"0", "1.05", "1.15"}) {
    for (const Index width : {1, 32}) {
      add_rows(sweep, "Gather", width, {{"zipf", zipf}});
      add_rows(sweep, "ScatterAdd", width, {{"zipf", zipf}});
    }
  }
  for (const char* layout : {"fields", "width"}) {
    for (const char* members : {"3", "8"}) {
      sweep.add(kUniform, {"Gather", "GSAdd"}, {{layout, members}, {"index", "i32"}})
          .ArgsProduct({{1 << 20}, {1}, {0, 100}, {0}, {0}});
    }
  }
}

// Chase's footprints, 4 KiB to 1 GiB, in warm caches. The gather takes one double from each line.
void machine(Sweep& sweep) {
  sweep.add(kUniform, {"Gather"}, {{"worksets", "1"}})
      .ArgsProduct({CreateRange(1 << 6, 1 << 24, 2), {8}, {100}, {0}, {0}});
  sweep.add(kUniform, {"Copy"}, {{"worksets", "1"}})
      .ArgsProduct({CreateRange(1 << 9, 1 << 27, 2), {1}, {0}, {0}, {0}});
}

const bool kRegistered = register_benchmarks({&kUniform, &kTable, &kUsersOwn}) &&
                         register_sweeps({{"quick", quick},
                                          {"standard", standard},
                                          {"paper", paper},
                                          {"shapes", shapes},
                                          {"machine", machine}});

}  // namespace
}  // namespace spatter
