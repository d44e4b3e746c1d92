#include "benchmarks/cases/sweeps.hpp"

#include <fmt/format.h>

#include <numeric>

#include "patterns/input_error.hpp"
#include "patterns/number.hpp"
#include "patterns/text.hpp"

namespace spatter {
namespace {

using Values = std::vector<Index>;
using Kernels = std::vector<const Kernel*>;

constexpr Index kElements = Index{1} << 22;
constexpr Index kCachedElements = 32768;  // of VectorAdd
constexpr Index kMostPoints = 100'000;

Values doubling(Index first, Index last) {
  Values values;
  for (; first <= last; first *= 2) values.push_back(first);
  return values;
}

Kernels named(std::initializer_list<std::string_view> names) {
  Kernels kernels;
  for (const std::string_view name : names) kernels.push_back(&find_kernel(name));
  return kernels;
}

struct Axes {
  Values n = {kElements};
  Values stride = {1};
  Values rand = {0};
  Values vec = {0};
  Values block = {0};
  Values arrays = {0};
  Values distance = {};  // any value makes it the offset scan
};

class Points {
 public:
  void add(const Kernels& kernels, const Axes& axes) {
    for (const Kernel* kernel : kernels) {
      std::vector<Case> product = {{.kernel = kernel}};
      if (!axes.distance.empty()) product[0].allocator = &kOffsetAllocator;
      const bool indexed = kernel->sides.gathers || kernel->sides.scatters;
      multiply(product, &Case::n, axes.n);
      if (indexed) multiply(product, &Case::stride, axes.stride);
      if (indexed) multiply(product, &Case::rand, axes.rand);
      multiply(product, &Case::vec, axes.vec);
      multiply(product, &Case::block, axes.block);
      multiply(product, &Case::arrays, axes.arrays);
      if (!axes.distance.empty()) multiply(product, &Case::distance, axes.distance);
      cases.insert(cases.end(), product.begin(), product.end());
    }
  }

  std::vector<Case> cases;

 private:
  template <class Field>
  void multiply(std::vector<Case>& product, Field Case::*axis, const Values& values) const {
    if (std::ssize(cases) + std::ssize(product) * std::ssize(values) > kMostPoints) {
      throw InputError(
          fmt::format("the product of the lists is past the limit of {} cases", kMostPoints));
    }
    std::vector<Case> result;
    for (Case point : product) {
      for (const Index value : values) {
        point.*axis = static_cast<Field>(value);
        result.push_back(point);
      }
    }
    product = std::move(result);
  }
};

void quick(Points& points, bool on_openmp) {
  points.add(named({"Gather", "Scatter"}), {.stride = doubling(1, 32), .rand = {0, 100}});
  if (!on_openmp) return;
  points.add(named({"VectorAdd"}), {.n = {kCachedElements}, .arrays = {2, 16}});
  points.add(named({"Muscl"}), {.n = {32}});
}

void standard(Points& points, bool on_openmp) {
  const Kernels moves = named({"Gather", "Scatter", "GS"});
  points.add(named({"Copy"}), {});
  points.add(moves, {.stride = doubling(1, 128), .rand = {0, 100}});
  points.add(moves, {.stride = {8}, .rand = {10, 50}});
  points.add(moves, {.vec = doubling(1, 16)});
  points.add(moves, {.block = {16, 64, 256, 1024}});
  points.add(named({"ScatterAdd", "ScatterAtomic"}), {.stride = {1, 8}, .rand = {0, 100}});
  if (!on_openmp) return;
  const Kernels add = named({"VectorAdd"});
  points.add(add, {.n = {1024, kCachedElements, Index{1} << 20}, .arrays = doubling(2, 32)});
  points.add(add, {.n = {kCachedElements - 1, kCachedElements + 1}, .arrays = {16}});
  points.add(add, {.n = {kCachedElements}, .arrays = {9, 17}});
  points.add(add, {.n = {Index{1} << 23}, .arrays = {2}});
  Values distances(65);
  std::iota(distances.begin(), distances.end(), 0);
  points.add(add, {.n = {kCachedElements}, .arrays = {16}, .distance = distances});
  points.add(named({"CFlux", "VFlux", "Muscl", "CFaceV"}), {.n = {16, 32, 33, 96}});
}

void paper(Points& points, bool on_openmp) {
  points.add(named({"Gather", "Scatter", "GS"}),
             {.stride = doubling(1, 128),
              .rand = {0, 100},
              .vec = doubling(1, 64),
              .block = on_openmp ? Values{0} : doubling(1, 16)});
  for (Case& c : points.cases) {
    c.impl = kPlain;
    c.pages = Pages::kBase;
  }
}

struct Sweep {
  std::string_view name;
  void (*add)(Points&, bool on_openmp);
};
constexpr auto kSweeps =
    std::to_array<Sweep>({{"quick", quick}, {"standard", standard}, {"paper", paper}});

Values given_or(const Values& given, const Values& otherwise) {
  return given.empty() ? otherwise : given;
}

// Without --kernel, the axes that were given say which kernels are meant.
void product_of_flags(Points& points, const Request& r, bool on_openmp) {
  const bool adds = !r.arrays.empty() || !r.offsets.empty();
  const bool moves = !r.strides.empty() || !r.rands.empty() || !r.vecs.empty() ||
                     !r.blocks.empty() || (!adds && r.grids.empty());
  for (const Kernel& kernel : all_kernels()) {
    const bool is_named = std::ranges::find(r.kernels, &kernel) != r.kernels.end();
    if (kernel.fields == nullptr && (moves || is_named)) {
      points.add({&kernel},
                 {given_or(r.elements, {kElements}), given_or(r.strides, {1}),
                  given_or(r.rands, {0}), given_or(r.vecs, {0}), given_or(r.blocks, {0})});
    } else if (kernel.fields == nullptr || !on_openmp) {
      continue;
    } else if (kernel.fields->on_grid && (!r.grids.empty() || is_named)) {
      points.add({&kernel}, {.n = given_or(r.grids, {64})});
    } else if (!kernel.fields->on_grid && (adds || is_named)) {
      points.add({&kernel}, {.n = given_or(r.elements, {kCachedElements}),
                             .arrays = given_or(r.arrays, {r.offsets.empty() ? 2 : 16}),
                             .distance = r.offsets});
    }
  }
}

void require_each_axis_used(const Request& r) {
  const auto require = [&](const Values& axis, const char* flag, bool (*has)(const Kernel*)) {
    if (axis.empty() || r.kernels.empty() || std::ranges::any_of(r.kernels, has)) return;
    throw InputError(fmt::format("{} is not an axis of {}", flag, r.kernels.front()->name));
  };
  const auto indexed = [](const Kernel* k) { return k->sides.gathers || k->sides.scatters; };
  const auto moves = [](const Kernel* k) { return k->fields == nullptr; };
  const auto adds = [](const Kernel* k) { return k->fields != nullptr && !k->fields->on_grid; };
  require(r.elements, "--elements",
          [](const Kernel* k) { return k->fields == nullptr || !k->fields->on_grid; });
  require(r.strides, "--stride", indexed);
  require(r.rands, "--rand", indexed);
  require(r.vecs, "--vec", moves);
  require(r.blocks, "--block", moves);
  require(r.arrays, "--arrays", adds);
  require(r.offsets, "--offset", adds);
  require(r.grids, "--grid",
          [](const Kernel* k) { return k->fields != nullptr && k->fields->on_grid; });
}

}  // namespace

std::vector<Case> sweep_points(const Request& r, bool on_openmp) {
  Points points;
  const std::string name = lower_case(r.sweep.value_or("standard"));
  const auto* sweep = std::ranges::find(kSweeps, name, &Sweep::name);
  if (sweep == kSweeps.end())
    throw InputError(fmt::format("--sweep: {} is not quick, standard or paper", in_quotes(name)));
  const std::array axes = {&r.elements, &r.strides, &r.rands,   &r.vecs,
                           &r.blocks,   &r.arrays,  &r.offsets, &r.grids};
  if (std::ranges::all_of(axes, &Values::empty)) {
    sweep->add(points, on_openmp);
  } else {
    require_each_axis_used(r);
    product_of_flags(points, r, on_openmp);
  }
  if (!r.kernels.empty()) {
    std::erase_if(points.cases, [&](const Case& c) {
      return std::ranges::find(r.kernels, c.kernel) == r.kernels.end();
    });
  }
  for (const Case& c : points.cases) {
    at_place(fmt::format("{} elements at stride {}", c.n, c.stride),
             [&] { return checked_multiply(checked_multiply(c.n, c.stride), 32); });
  }
  return std::move(points.cases);
}

}  // namespace spatter
