#include "harness/results/statistics.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numeric>

namespace spatter {
namespace {

double standard_deviation(std::span<const double> values) {
  const double centre = mean(values);
  double squares = 0;
  for (const double value : values) squares += (value - centre) * (value - centre);
  return std::sqrt(squares / static_cast<double>(values.size() - 1));
}

double student_t(std::size_t degrees) {
  return boost::math::quantile(boost::math::students_t(static_cast<double>(degrees)), 0.975);
}

}  // namespace

double mean(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double harmonic_mean(std::span<const double> values) {
  double reciprocals = 0;
  for (const double value : values) reciprocals += 1 / value;
  return static_cast<double>(values.size()) / reciprocals;
}

double coefficient_of_variation(std::span<const double> values) {
  return values.size() < 2 ? 0 : standard_deviation(values) / mean(values);
}

double quantile(std::vector<double> values, double fraction) {
  std::ranges::sort(values);
  const double place = fraction * static_cast<double>(values.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  return std::lerp(values[below], values[std::min(below + 1, values.size() - 1)],
                   place - static_cast<double>(below));
}

double margin_of_mean(std::span<const double> values) {
  return student_t(values.size() - 1) * standard_deviation(values) /
         std::sqrt(static_cast<double>(values.size()));
}

Interval paired_ratio(std::span<const double> over, std::span<const double> under) {
  std::vector<double> logs(over.size());
  std::ranges::transform(over, under, logs.begin(),
                         [](double a, double b) { return std::log(a / b); });
  std::ranges::sort(logs);
  const std::size_t cut = logs.size() / 5;
  const std::span<const double> kept = std::span(logs).subspan(cut, logs.size() - 2 * cut);
  const double centre = mean(kept);
  for (double& value : logs) value = std::clamp(value, kept.front(), kept.back());
  const auto all = static_cast<double>(logs.size());
  const auto left = static_cast<double>(kept.size());
  const double margin = student_t(kept.size() - 1) * standard_deviation(logs) *
                        std::sqrt((all - 1) / (left * (left - 1)));
  return {std::exp(centre), std::exp(centre - margin), std::exp(centre + margin)};
}

}  // namespace spatter
