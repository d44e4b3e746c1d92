#include "harness/cases/sweeps.hpp"

#include <fmt/format.h>

#include "text/input_error.hpp"
#include "text/text.hpp"

namespace spatter {
namespace {

constexpr std::size_t kMostPoints = 100'000;
constexpr std::string_view kSharedAxis = "elements";  // says nothing of which kernels are meant

std::vector<SweepPart>& sweep_parts() {
  static std::vector<SweepPart> parts;
  return parts;
}

// The given parameters that replace the sweep.
std::vector<const Parameter*> axes_given(const Request& request) {
  std::vector<const Parameter*> axes;
  for (const Parameter& parameter : all_parameters()) {
    if (parameter.replaces_sweep() && request.given.contains(parameter.key))
      axes.push_back(&parameter);
  }
  return axes;
}

// A point for each benchmark that has the kernel, with no axes yet.
std::vector<Case> benchmarks_of(const Kernel& kernel) {
  std::vector<Case> points;
  for (const Benchmark* benchmark : all_benchmarks()) {
    if (!benchmark->pattern.empty() && std::ranges::count(benchmark->kernels, kernel.name) > 0)
      points.push_back({benchmark, &kernel});
  }
  return points;
}

// An axis that only one of a kernel's benchmarks has chooses it; otherwise it is the first.
std::vector<Case> chosen_among(const std::vector<Case>& points,
                               const std::vector<const Parameter*>& axes) {
  std::vector<Case> chosen;
  for (const Case& point : points) {
    const auto is_its_own = [&](const Parameter* axis) {
      const auto has = [&](const Case& other) { return other.benchmark->has(axis->key); };
      return has(point) && std::ranges::count_if(points, has) == 1;
    };
    if (std::ranges::any_of(axes, is_its_own)) chosen.push_back(point);
  }
  if (chosen.empty()) chosen.push_back(points.front());
  return chosen;
}

void add_product(Sweep& sweep, const Case& point, const Request& request) {
  std::vector<std::vector<Setting>> lists;
  const auto is_given = [&](std::string_view key) {
    return request.given.contains(key) && point.takes(parameter_named(key));
  };
  for (const std::string_view key : point.benchmark->options) {
    if (parameter_named(key).replaces_sweep() && is_given(key))
      lists.push_back(request.given.at(key));
  }
  for (const auto& [key, fallback] : point.benchmark->axes) {
    lists.push_back(is_given(key) ? request.given.at(key)
                                  : std::vector{parse_setting(key, std::to_string(fallback))});
  }
  sweep.multiply(point, lists);
}

// Without --kernel, the axes that were given say which kernels are meant.
void add_products(Sweep& sweep, const Request& request, const std::vector<const Parameter*>& axes) {
  const bool says_nothing = axes.size() == 1 && axes[0]->key == kSharedAxis;
  for (const Kernel* kernel : all_kernels()) {
    for (const Case& point : chosen_among(benchmarks_of(*kernel), axes)) {
      const auto has = [&](const Parameter* axis) {
        return axis->key != kSharedAxis && point.benchmark->has(axis->key);
      };
      const bool is_meant = request.kernels.empty()
                                ? std::ranges::any_of(axes, has) ||
                                      (says_nothing && point.benchmark == all_benchmarks().front())
                                : std::ranges::count(request.kernels, kernel) > 0;
      if (is_meant) add_product(sweep, point, request);
    }
  }
  for (const Parameter* axis : axes) {
    if (request.kernels.empty() ||
        std::ranges::any_of(sweep.points, [&](const Case& c) { return c.takes(*axis); }))
      continue;
    throw InputError(
        fmt::format("{} is not an axis of {}", axis->flag(), request.kernels.front()->name));
  }
}

}  // namespace

const Sweep::Series& Sweep::Series::ArgsProduct(
    const std::vector<std::vector<Index>>& lists) const {
  for (const Case& point : kernels_) {
    std::vector<std::vector<Setting>> settings;
    for (const Benchmark::Axis& axis : point.benchmark->axes) {
      const std::vector<Index>& values = lists.at(settings.size());
      settings.emplace_back();
      for (const Index value : values)
        settings.back().push_back(parse_setting(axis.key, std::to_string(value)));
    }
    sweep_.multiply(point, settings);
  }
  return *this;
}

Sweep::Series Sweep::Series::OnGpus() const {
  Series series(sweep_, sweep_.backend_can().choose_device ? kernels_ : std::vector<Case>());
  for (Case& point : series.kernels_) point.needs_gpu = true;
  return series;
}

Sweep::Series Sweep::Series::OnCpus() const {
  Series series = *this;
  for (Case& point : series.kernels_) point.needs_cpu = true;
  return series;
}

Sweep::Series Sweep::add(const Benchmark& benchmark, const std::vector<std::string_view>& kernels,
                         const Options& options) {
  std::vector<Case> cases;
  for (const std::string_view name : kernels) {
    Case& point = cases.emplace_back(Case{&benchmark, &find_kernel(name)});
    for (const auto& [key, text] : options) point.set(key, text);
  }
  return {*this, std::move(cases)};
}

void Sweep::multiply(const Case& point, const std::vector<std::vector<Setting>>& lists) {
  std::size_t product = 1;
  for (const auto& list : lists) product = std::min(product * list.size(), kMostPoints + 1);
  if (points.size() + product > kMostPoints) {
    throw InputError(
        fmt::format("the product of the lists is past the limit of {} cases", kMostPoints));
  }
  for (std::size_t number = 0; number < product; ++number) {
    Case& c = points.emplace_back(point);
    std::size_t rest = number;
    for (auto list = lists.rbegin(); list != lists.rend(); rest /= list++->size())
      c.set((*list)[rest % list->size()]);
  }
}

bool register_sweeps(const std::vector<SweepPart>& parts) {
  sweep_parts().insert(sweep_parts().end(), parts.begin(), parts.end());
  return true;
}

std::vector<std::string_view> sweep_names() {
  std::vector<std::string_view> names;
  for (const SweepPart& part : sweep_parts()) {
    if (std::ranges::count(names, part.name) == 0) names.push_back(part.name);
  }
  return names;
}

std::vector<Case> sweep_points(const Request& request, const BackendKind& backend) {
  const std::string_view name = sweep_names()[at_place("--sweep", [&] {
    return position_among(request.sweep.value_or("standard"), sweep_names());
  })];
  Sweep sweep(backend);
  if (const auto axes = axes_given(request); !axes.empty()) {
    add_products(sweep, request, axes);
  } else {
    for (const SweepPart& part : sweep_parts()) {
      if (part.name == name) part.add(sweep);
    }
  }
  std::erase_if(sweep.points, [&](const Case& c) {
    return !backend.runs(c.kernel->family()) ||
           (!request.kernels.empty() && std::ranges::count(request.kernels, c.kernel) == 0);
  });
  for (const Case& c : sweep.points) c.pattern();  // refuses sizes that overflow
  return std::move(sweep.points);
}

}  // namespace spatter
