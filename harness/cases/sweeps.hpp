#pragma once

#include "harness/cases/request.hpp"

namespace spatter {

/// Collects the points of a sweep on one backend.
class Sweep {
 public:
  using Options = std::vector<std::pair<std::string_view, std::string>>;

  /// Some kernels of one benchmark, with options that are the same for all their points.
  class Series {
   public:
    Series(Sweep& sweep, std::vector<Case> kernels) : sweep_(sweep), kernels_(std::move(kernels)) {}

    /// As Google Benchmark's, with a list for each axis; here the last varies fastest.
    const Series& ArgsProduct(const std::vector<std::vector<Index>>& lists) const;
    /// The points that follow are left out on a CPU.
    Series OnGpus() const;
    /// The points that follow are left out on a GPU.
    Series OnCpus() const;

   private:
    Sweep& sweep_;
    std::vector<Case> kernels_;
  };

  explicit Sweep(const BackendKind& backend) : backend_(backend) {}

  const Capabilities& backend_can() const { return backend_.can; }
  Series add(const Benchmark& benchmark, const std::vector<std::string_view>& kernels,
             const Options& options = {});
  /// Adds `point` with each combination of the values in `lists`. Throws InputError past the limit.
  void multiply(const Case& point, const std::vector<std::vector<Setting>>& lists);

  std::vector<Case> points;

 private:
  const BackendKind& backend_;
};

/// What one family adds to the sweep of this name.
struct SweepPart {
  std::string_view name;
  void (*add)(Sweep&);
};

/// Returns true, so that it can be called before main().
bool register_sweeps(const std::vector<SweepPart>& parts);
std::vector<std::string_view> sweep_names();

/// The points of the named sweep, or of the product of the axes given, for one backend. They have
/// no backend or options yet, except those that the sweep itself sets. Throws InputError.
std::vector<Case> sweep_points(const Request& request, const BackendKind& backend);

}  // namespace spatter
