#pragma once

#include <algorithm>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tracer/log/format.hpp"
#include "tracer/log/shared_memory.hpp"

namespace spatter::tracer {

using format::Kind;
using format::Run;
using format::State;
using format::Word;

/// A thread's log of one site, and the memory that its chunks lie in.
struct Log {
  format::Log record;
  std::span<const char> trace;
};

/// One load or store instruction of a traced program. It is a site again for each further index
/// list that its loop is given.
struct Site {
  Word address = 0;           ///< of the instruction, in its file
  std::vector<Word> callers;  ///< likewise, innermost first; at its first access
  Kind kind = Kind::kRead;
  Word size = 0;
  bool size_varies = false;
  bool is_on_stack = false;
  Word count = 0;
  Word skipped = 0;       ///< accesses before the trace began, which are not in `count`
  std::vector<Log> logs;  ///< in the order in which the threads were made

  /// Null if that thread never came here.
  const Log* log_of(Word thread) const;
  const Log& longest_log() const;
};

struct Module {
  std::string path;
  int rank = -1;
  Word skipped = 0;  ///< accesses before the trace began
  std::vector<Site> sites;
};

struct Limits {
  Word indices = Word{1} << 23;
  Word memory = Word{1} << 31;
  Word skipped_accesses = 0;
  double skipped_seconds = 0;
  std::vector<int> ranks = {0};  ///< empty: all
};

/// The memory that traced programs write to. Those that this process starts will find it.
class Trace {
 public:
  explicit Trace(const Limits& limits);

  /// They refer to this object. Throws std::runtime_error if a program wrote over the trace.
  std::vector<Module> modules() const;
  bool lost_sites() const;

 private:
  SharedMemory shared_;
  std::span<char> memory_;
};

/// Reads a log's runs in order.
class RunReader {
 public:
  explicit RunReader(const Log& log)
      : log_(&log), next_chunk_(log.record.first_chunk), left_(log.record.kept) {}

  [[gnu::always_inline]] bool next(Run& run) {
    if (left_ == 0) return false;
    if (at_ >= end_ && !next_chunk()) return last_run(run);
    std::uint16_t lengths = 0;
    std::memcpy(&lengths, at_, sizeof lengths);
    const char* at = at_ + sizeof lengths;
    const auto get = [&](int field) {
      const unsigned length = std::min(lengths >> 4 * field & 15, 8);
      Word number = 0;
      std::memcpy(&number, at, sizeof number);
      at += length;
      return number & ((Word{1} << 4 * length << 4 * length) - 1);
    };
    const Word count = std::min(get(0), left_ - 1) + 1, folded = get(1);
    const Word gap = std::max<Word>(get(2), 1), value = get(3);
    at_ = at, left_ -= count;
    run = {count, folded >> 1 ^ -(folded & 1), gap, value};
    return true;
  }

  const Log& log() const { return *log_; }

 private:
  bool next_chunk();
  bool last_run(Run& run);

  const Log* log_;
  format::Offset next_chunk_;
  const char *at_ = nullptr, *end_ = nullptr;
  Word left_;
};

/// Reads a log's accesses in order. It starts before the first.
class Cursor {
 public:
  explicit Cursor(const Log& log) : runs_(log) {}

  bool next() {
    if (!has_next()) return false;
    take(1);
    return true;
  }

  /// Goes to the latest access before `limit`. False if it is there already.
  bool catch_up(Word limit) {
    const Word from = time;
    while (has_next() && time + run_.gap < limit)
      take(run_.count == 1 ? 1 : std::min(run_.count, (limit - 1 - time) / run_.gap));
    return time != from;
  }

  struct Coming {
    Word time, address;
  };
  /// The next access, without going to it.
  std::optional<Coming> peek() {
    return has_next() ? std::optional(Coming{time + run_.gap, address + run_.step}) : std::nullopt;
  }

  const Log& log() const { return runs_.log(); }

  Word time = 0, address = 0;
  Word value = 0;  ///< as Run::value
  Word taken = 0;  ///< accesses so far

 private:
  [[gnu::always_inline]] bool has_next() { return run_.count != 0 || runs_.next(run_); }
  void take(Word accesses) {
    run_.count -= accesses;
    taken += accesses;
    time += accesses * run_.gap;
    address += accesses * run_.step;
    value = run_.value;
  }

  RunReader runs_;
  Run run_{};
};

}  // namespace spatter::tracer
