#pragma once

#include <string>

#include "kernels/backend.hpp"

namespace spatter::test {

/// A real workload that was given a slightly wrong job, or whose target is spoilt after it runs.
class FaultyWorkload final : public Workload {
 public:
  /// `fault` is wrong-index, dropped-tail, dropped-repeat, stray-write, write-past-end or throw.
  /// The last three strike once `sound_checks` checks have passed.
  FaultyWorkload(Backend& backend, Job job, std::string fault, int sound_checks = 0)
      : fault_(std::move(fault)), sound_checks_(sound_checks) {
    Pattern& pattern = job.pattern;
    if (fault_ == "dropped-tail") --pattern.length;
    if (fault_ == "dropped-repeat") pattern.count = pattern.count - 1;
    if (fault_ == "wrong-index") {
      IndexList& list = (pattern.gather ? pattern.gather : pattern.scatter)->indices;
      std::vector<Index> wrong(list.values().begin(), list.values().end());
      std::swap(wrong[1], wrong[2]);
      list = IndexList(std::move(wrong));
    }
    real_ = backend.prepare(job);
  }

  Choices choices() const override { return real_->choices(); }
  void require(const Tuning& tuning) override { real_->require(tuning); }
  void poison() override { real_->poison(); }
  Split split(const Tuning& tuning) const override { return real_->split(tuning); }
  std::optional<double> huge_fraction() const override { return real_->huge_fraction(); }
  Index cache_bytes() const override { return real_->cache_bytes(); }

  double run(const Tuning& tuning, Index workset, Index passes) override {
    if (fault_ == "throw" && sound_checks_ <= 0) throw std::runtime_error("a planted error");
    return real_->run(tuning, workset, passes);
  }

  TargetImage target(Index workset, std::size_t array) override {
    TargetImage image = real_->target(workset, array);
    if (sound_checks_-- > 0) return image;
    if (fault_ == "stray-write") *image.find(1) = 0.5;
    if (fault_ == "write-past-end") *image.find(image.elements()) = 1;
    return image;
  }

 private:
  std::string fault_;
  int sound_checks_;
  std::unique_ptr<Workload> real_;
};

}  // namespace spatter::test
