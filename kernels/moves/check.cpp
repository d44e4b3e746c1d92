#include <utility>

#include "kernels/moves/traces.hpp"

// Goes through the accesses that the formula makes, and ticks off the cells that hold their values.
namespace spatter {
namespace {

template <class Real>
void check_as(const Job& job, const Arrays& arrays, const CheckedPasses& done) {
  using Cells = Traces<Real>;
  using Word = typename Cells::Word;
  const Cells traces(job.pattern, done.split);
  const auto passes = static_cast<Real>(done.passes);
  check_fields(job, arrays, done.workset, [&](const TargetImage& image, int field) {
    Fill values = source_values(job, field);
    if (job.kernel->has_source) values.phase += arrays.lead_in(done.workset, kSource, field);
    if (job.kernel->effect != Effect::kAdds) {
      traces.visit(image, done.cpus, [&, values](Word& cell, Index base, Index j, Index column) {
        return Cells::tick_if(cell,
                              static_cast<Word>(values.at(traces.source_of(base, j, column))));
      });
      return image.require_settled(done.cpus, "holds a value that no access puts there");
    }
    // Taking away all that was added must leave poison. Where adds meet, one thread takes them
    // away.
    traces.visit(
        image, job.several_writers ? done.cpus.first(1) : done.cpus,
        [&, values, passes](Word& cell, Index base, Index j, Index column) {
          const Real added = passes * Cells::real_at(values, traces.source_of(base, j, column));
          return std::exchange(cell, std::bit_cast<Word>(std::bit_cast<Real>(cell) - added)) !=
                 Cells::kPoisonBits;
        });
    image.require_settled(done.cpus, "does not hold the sum of what was added to it", kPoison);
  });
}

}  // namespace

std::vector<Repeat> last_repeats(const Pattern& pattern, const Split& split) {
  std::vector<Repeat> repeats;
  std::vector<Index> last_seen_by(pattern.slots(), -1);
  const Index chunks = ceil_div(pattern.count, split.chunk);
  for (Index worker = 0; worker < std::min(split.workers, chunks); ++worker) {
    Index unseen = pattern.slots();
    const Index last_chunk = worker + (chunks - 1 - worker) / split.workers * split.workers;
    for (Index chunk = last_chunk; chunk >= 0 && unseen > 0; chunk -= split.workers) {
      const Index first = chunk * split.chunk;
      for (Index i = std::min(pattern.count, first + split.chunk) - 1; i >= first && unseen > 0;
           --i) {
        if (std::exchange(last_seen_by[i % pattern.wrap], worker) == worker) continue;
        repeats.push_back({i, worker / split.sharers * split.pitch});
        --unseen;
      }
    }
  }
  return repeats;
}

void check_fields(const Job& job, const Arrays& arrays, Index workset,
                  const std::function<void(const TargetImage&, int)>& check) {
  const int fields = job.pattern.shape.fields;
  for (int field = 0; field < fields; ++field) {
    try {
      check(arrays.memory().fetch(arrays.at(workset, kTarget, field),
                                  job.pattern.elements_scattered()),
            field);
    } catch (const WrongResult& wrong) {
      if (fields == 1) throw;
      throw WrongResult(fmt::format("field {}: {}", field, wrong.what()));
    }
  }
}

void check_moves(const Job& job, const Arrays& arrays, const CheckedPasses& done) {
  (job.pattern.shape.element_bytes == 8 ? check_as<double> : check_as<float>)(job, arrays, done);
}

}  // namespace spatter
