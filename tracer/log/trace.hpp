#pragma once

#include <span>
#include <string>
#include <vector>

#include "tracer/log/format.hpp"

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

/// One load or store instruction of a traced program.
struct Site {
  Word address = 0;           ///< of the instruction, in its file
  std::vector<Word> callers;  ///< likewise, innermost first
  Kind kind = Kind::kRead;
  Word size = 0;
  bool size_varies = false;
  Word count = 0;
  std::vector<Log> logs;  ///< in the order in which the threads were made

  /// Null if that thread never came here.
  const Log* log_of(Word thread) const;
  const Log& longest_log() const;
};

struct Module {
  std::string path;
  int rank = -1;
  bool began_midway = false;  ///< its start was skipped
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
  Trace(const Trace&) = delete;
  Trace& operator=(const Trace&) = delete;
  ~Trace();

  /// They refer to this object. Throws std::runtime_error if a program wrote over the trace.
  std::vector<Module> modules() const;
  bool lost_sites() const;

 private:
  int file_ = -1;
  std::span<char> memory_;
};

/// Reads a log's runs in order.
class RunReader {
 public:
  explicit RunReader(const Log& log) : log_(&log), next_chunk_(log.record.first_chunk) {}
  bool next(Run& run);
  const Log& log() const { return *log_; }

 private:
  const Log* log_;
  format::Offset next_chunk_;
  const char *at_ = nullptr, *end_ = nullptr;
  Word read_ = 0;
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

  const Log& log() const { return runs_.log(); }

  Word time = 0, address = 0;
  Word value = 0;  ///< as Run::value

 private:
  bool has_next() { return run_.count != 0 || runs_.next(run_); }
  void take(Word accesses) {
    run_.count -= accesses;
    time += accesses * run_.gap;
    address += accesses * run_.step;
    value = run_.value;
  }

  RunReader runs_;
  Run run_{};
};

}  // namespace spatter::tracer
