#pragma once

#include <map>

#include "harness/measure/console.hpp"
#include "harness/measure/devices.hpp"
#include "harness/measure/experiment.hpp"

namespace spatter {

/// The STREAM copy that rows are held against: the best copy that the backend can do, or its plain
/// loop for rows with impl:plain, on the row's threads and pages. Its buffers stay beside those of
/// the cases, so that it can take turns with them.
class Baselines {
 public:
  /// One that is ready to be timed.
  struct Copy {
    TimedKernel kernel;
    double bytes;  ///< of a pass, over all ranks
  };

  Baselines(Resources& resources, Console& console) : resources_(resources), console_(console) {}

  /// It lives until its buffers are released. Nothing if the device is too small. Throws Failure
  /// or Interrupted.
  std::optional<Copy> prepare(const Case& c, OpenDevice& open);
  /// Times it on its own, and returns bytes per second.
  std::optional<double> measure(const Case& c, OpenDevice& open);

  /// Releases the buffers that none of `cases` needs. Returns whether there were any.
  bool keep_only_for(std::span<const Case* const> cases);

  /// Takes note of a rate that a row was held against.
  void record(const Case& c, double bytes_per_second);
  /// Warns of each baseline that moved much between those.
  void warn_of_drift() const;

  /// What sets this case's baseline apart, such as "plain loop, base pages"; may be empty.
  static std::string kind_of(const Case& c);

 private:
  struct Kind {
    std::optional<Tuning> tuning;
    std::optional<Copy> ready;
    bool has_no_room = false;
    std::vector<double> rates;
  };
  struct Buffers {
    std::unique_ptr<Experiment> experiment;
    std::vector<Kind*> users;
  };

  Resources& resources_;
  Console& console_;
  std::map<std::pair<std::string_view, std::string>, Kind> kinds_;
  std::map<std::string, Buffers> buffers_;
};

}  // namespace spatter
