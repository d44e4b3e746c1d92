#pragma once

#include <algorithm>
#include <span>
#include <vector>

// Each takes at least one value.
namespace spatter {

double mean(std::span<const double> values);
double harmonic_mean(std::span<const double> values);

/// The sample standard deviation over the mean; 0 for a single value.
double coefficient_of_variation(std::span<const double> values);

/// The value `fraction` of the way through the sorted values, interpolated as NumPy does.
double quantile(std::vector<double> values, double fraction);

inline double median(std::vector<double> values) { return quantile(std::move(values), 0.5); }

/// An estimate with its 95% interval.
struct Interval {
  double value;
  double low;
  double high;

  /// How far the interval reaches from the value, as a fraction of it.
  double relative_half_width() const { return std::max({value - low, high - value, 0.0}) / value; }
};

/// Half the width of Student's 95% interval for the mean of at least two values.
double margin_of_mean(std::span<const double> values);

/// The ratio of at least two pairs of times, `over` to `under`: the 20% trimmed mean of the ratios'
/// logarithms, with Tukey and McLaughlin's interval. A few wild pairs move neither.
Interval paired_ratio(std::span<const double> over, std::span<const double> under);

}  // namespace spatter
