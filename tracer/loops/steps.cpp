#include "tracer/loops/steps.hpp"

#include <bitset>
#include <unordered_map>

namespace spatter::tracer {
namespace {

constexpr Word kPageBytes = 4096;

Word length_of(Word step) { return std::min(step, -step); }

class Lines {
 public:
  void add(Word first, Word bytes) {
    for (Word line = first / kLineBytes; line <= (first + bytes - 1) / kLineBytes; ++line)
      block_of(line / kBlock).set(line % kBlock);
  }

  Word bytes() const {
    Word lines = 0;
    for (const auto& block : blocks_) lines += block.second.count();
    return lines * kLineBytes;
  }

 private:
  static constexpr Word kBlock = 4096;

  std::bitset<kBlock>& block_of(Word number) {
    if (last_ == nullptr || last_->first != number) last_ = &*blocks_.try_emplace(number).first;
    return last_->second;
  }

  std::unordered_map<Word, std::bitset<kBlock>> blocks_;
  std::pair<const Word, std::bitset<kBlock>>* last_ = nullptr;
};

}  // namespace

void Steps::add(Word first, Word count, Word step) {
  if (stretch_.low > stretch_.high) {
    stretch_ = {first, first};
    at_ = first;
  } else {
    move(first - at_, 1);
  }
  if (count > 1) move(step, count - 1);
  span_.add(first);
  span_.add(at_);
}

[[gnu::always_inline]] inline void Steps::move(Word step, Word count) {
  at_ += step * count;
  if (step == 0) {
    stays_ += count;
  } else if (length_of(step) == size_) {
    slides_ += count;
    stretch_.add(at_);
  } else if (stretch_.holds(at_)) {
    slides_ += count;
    stretch_ = {at_, at_};
  } else {
    jumps_ += count;
    near_jumps_ += length_of(step) <= kPageBytes ? count : 0;
    stretch_ = {at_, at_};
    // Boyer and Moore's majority vote.
    if (step == favourite_) {
      votes_ += count;
    } else if (votes_ >= count) {
      votes_ -= count;
    } else {
      favourite_ = step, votes_ = count - votes_;
    }
  }
}

bool Steps::is_scalar() const {
  return span_.high - span_.low < kLineBytes || (slides_ + jumps_) * 1000 < stays_;
}

bool Steps::is_contiguous() const {
  if (jumps_ == 0) return true;
  if (slides_ < 3 * jumps_) return false;
  const Word stretch_bytes = (slides_ + jumps_) * size_ / jumps_;
  return stretch_bytes >= 4 * kLineBytes ||
         (stretch_bytes >= kLineBytes && near_jumps_ * 10 >= jumps_ * 9);
}

[[gnu::flatten]] Survey survey_of(const Site& site) {
  Steps steps(site.size);
  Word likeness = site.size, last_step = 0;
  for (const Log& log : site.logs) {
    steps.start_again();
    RunReader runs(log);
    Word address = 0, position = 0;
    for (Run run{}; runs.next(run); address += run.count * run.step, position += run.count) {
      steps.add(address + run.step, run.count, run.step);
      const Word step = position == 0 ? run.step - site.logs[0].record.opening[0] : run.step;
      if (step != last_step) likeness = mixed(likeness + position, last_step = step);
    }
    likeness = mixed(mixed(likeness, position), log.record.thread);
  }
  return {steps, likeness};
}

Word footprint_of(const std::vector<const Site*>& sites) {
  Lines lines;
  for (const Site* site : sites) {
    for (const Log& log : site->logs) {
      RunReader runs(log);
      Word address = 0;
      for (Run run{}; runs.next(run); address += run.count * run.step) {
        const Word first = address + run.step, last = address + run.count * run.step;
        if (length_of(run.step) <= kLineBytes) {
          lines.add(std::min(first, last), length_of(last - first) + site->size);
        } else {
          for (Word i = 0; i < run.count; ++i) lines.add(first + i * run.step, site->size);
        }
      }
    }
  }
  return lines.bytes();
}

}  // namespace spatter::tracer
