#pragma once

#include <csignal>
#include <functional>
#include <string>

#include "kernels/backend.hpp"
#include "kernels/rows/rows.hpp"

namespace spatter::test {

/// A real backend whose loops are given a slightly wrong job, or whose target is spoilt.
///
/// - From the start: wrong-index, dropped-tail, dropped-repeat, short-row, swapped-fields,
/// dropped-term (a sum's last), ignored-values.
/// - After `after` checks: stray-write, write-past-end.
/// - After `after` runs: throw, idle (which reports a time, and moves nothing).
/// - On allocating the buffers: out-of-memory, crash.
/// - late-start: a pass takes 100 ns and a run 3 us more, but the second placement's first `after`
///   runs 1 ms more.
/// - model: an access takes 100 ns, but half that with floats and a third on huge pages. Under
///   slow-model it takes a quarter more. Under loop-model any loop but the plain one takes half the
///   time, and a third of that where it prefetches. Under order-model a sorted list takes a
///   quarter.
class FaultyBackend final : public Backend {
 public:
  using Choose = std::function<bool(const Job&)>;

  FaultyBackend(
      std::unique_ptr<Backend> real, std::string fault, int after = 0,
      Choose is_victim = [](const Job&) { return true; })
      : real_(std::move(real)),
        fault_(std::move(fault)),
        after_(after),
        is_victim_(std::move(is_victim)) {}

  const Device& device() const override { return real_->device(); }
  std::vector<int> cpus_of(int threads) override { return real_->cpus_of(threads); }
  Split widest_split(const Job& job) const override { return real_->widest_split(job); }
  void require(const Job& job, const Layout& layout) override { real_->require(job, layout); }

  std::unique_ptr<Memory> allocate(const Job& job, const Layout& layout) override {
    const std::string fault = is_victim_(job) ? fault_ : "none";
    if (fault == "out-of-memory") throw std::bad_alloc();
    if (fault == "crash") std::raise(SIGKILL);
    return std::make_unique<FaultyMemory>(real_->allocate(job, layout), layout, job, fault, after_);
  }

  std::unique_ptr<Passes> bind(const Job& job, const Arrays& arrays) override {
    auto& memory = static_cast<FaultyMemory&>(arrays.memory());
    auto passes = std::make_unique<FaultyPasses>(job, memory.fault, after_);
    Pattern& pattern = passes->job.pattern;
    if (memory.fault == "dropped-tail") --pattern.length;
    if (memory.fault == "dropped-repeat") --pattern.count;
    if (memory.fault == "late-start" && memory.placements_bound != 1) passes->sound_runs = 0;
    const Arrays real_arrays(*memory.real, memory.layout, memory.placements_bound++);
    if (memory.fault == "wrong-index") {
      IndexList& list = (pattern.gather ? pattern.gather : pattern.scatter)->indices;
      std::vector<Index> wrong(list.values().begin(), list.values().end());
      std::swap(wrong[1], wrong[2]);
      list = IndexList(std::move(wrong));
      job.kernel->family().upload_indices(passes->job, real_arrays);
    }
    if (memory.fault == "dropped-term") {
      std::vector<Index> offsets(pattern.offsets.values().begin(), pattern.offsets.values().end());
      --offsets.back();
      pattern.offsets = IndexList(std::move(offsets));
      job.kernel->family().upload_indices(passes->job, real_arrays);
    }
    if (memory.fault == "ignored-values")
      memory.fill(arrays.slot(0, kValues), whole_numbers(pattern.shape.element_bytes, 0, 0));
    if (memory.fault == "swapped-fields") {
      for (const int field : {0, 1})
        memory.fill(arrays.slot(0, kSource, field), source_values(job, 1 - field));
    }
    passes->real = real_->bind(passes->job, real_arrays);
    return passes;
  }

 private:
  struct FaultyMemory final : Memory {
    FaultyMemory(std::unique_ptr<Memory> memory, const Layout& its_layout, const Job& job,
                 std::string its_fault, int sound)
        : real(std::move(memory)),
          layout(its_layout),
          width(job.pattern.shape.width),
          fault(std::move(its_fault)),
          sound_checks(sound) {}

    std::uintptr_t address_of(std::size_t buffer) const override {
      return real->address_of(buffer);
    }
    void fill(const Region& region, const Fill& values) override { real->fill(region, values); }
    void upload(const Region& region, const void* from) override { real->upload(region, from); }
    std::optional<double> huge_fraction() const override { return real->huge_fraction(); }

    TargetImage fetch(const Region& array, Index written) override {
      const auto put = [&](Index position, std::uint64_t bits) {
        real->fill(array.part(position, position + 1), {bits});
      };
      if (fault == "short-row") put(width - 1, poison_bits(array.element_bytes));
      if (sound_checks-- <= 0) {
        if (fault == "stray-write") put(width, 0);
        if (fault == "write-past-end") put(array.elements, 0);
      }
      return real->fetch(array, written);
    }

    std::unique_ptr<Memory> real;
    const Layout& layout;
    Index width;
    std::string fault;
    int sound_checks;
    std::size_t placements_bound = 0;
  };

  struct FaultyPasses final : Passes {
    FaultyPasses(Job its_job, std::string its_fault, int sound)
        : job(std::move(its_job)), fault(std::move(its_fault)), sound_runs(sound) {}

    Choices choices() const override { return real->choices(); }
    void require(const Tuning& tuning) override { real->require(tuning); }
    Split split(const Tuning& tuning) const override { return real->split(tuning); }

    double run(const Tuning& tuning, Index workset, Index passes) override {
      if (fault == "late-start") {
        real->run(tuning, workset, passes);
        return (sound_runs-- > 0 ? 1e-3 : 3e-6) + 1e-7 * static_cast<double>(passes);
      }
      if (fault.ends_with("model")) {
        real->run(tuning, workset, passes);
        double each = fault == "slow-model" ? 1.25e-7 : 1e-7;
        if (fault == "order-model" && std::ranges::is_sorted(job.pattern.gather->indices.values()))
          each /= 4;
        if (fault == "loop-model" && tuning.variant != "plain")
          each /= tuning.prefetches() && tuning.prefetch_level != Tuning::kNoHints ? 6 : 2;
        return each * job.pattern.shape.element_bytes / 8 *
               static_cast<double>(passes * job.pattern.elements()) /
               (job.pages == Pages::kHuge ? 3 : 1);
      }
      if (sound_runs-- <= 0) {
        if (fault == "throw") throw std::runtime_error("a planted error");
        if (fault == "idle") return 1e-4 * static_cast<double>(passes);
      }
      return real->run(tuning, workset, passes);
    }

    Job job;
    std::string fault;
    int sound_runs;
    std::unique_ptr<Passes> real;
  };

  std::unique_ptr<Backend> real_;
  std::string fault_;
  int after_;
  Choose is_victim_;
};

}  // namespace spatter::test
