#pragma once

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

}  // namespace spatter
