#include "tracer/log/trace.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <ctime>
#include <system_error>

namespace spatter::tracer {
namespace {

using format::Offset;

// A program with a wild pointer can write anywhere, so no offset is trusted.
void require_intact(bool intact) {
  if (!intact) throw std::runtime_error("the trace is damaged: the program wrote over it");
}

template <class Record>
Record record_at(std::span<const char> trace, Offset offset) {
  require_intact(offset <= trace.size() - sizeof(Record));
  Record record;
  std::memcpy(&record, trace.data() + offset, sizeof record);
  return record;
}

template <class Record>
std::vector<Record> list_at(std::span<const char> trace, Offset first) {
  std::vector<Record> records;
  for (Offset offset = first; offset != 0; offset = records.back().next) {
    require_intact(records.size() < trace.size() / sizeof(Record));
    records.push_back(record_at<Record>(trace, offset));
  }
  return records;
}

Site read_site(std::span<const char> trace, const format::Site& record, Word bias) {
  require_intact(record.size != 0 && record.kind <= Kind::kUpdate);
  // A return address is one past its call, and may belong to the next line.
  Site site;
  site.address = record.key / 2 - 1 - bias;
  for (const Word caller : record.callers) {
    if (caller != 0) site.callers.push_back(caller - 1 - bias);
  }
  site.kind = record.kind;
  site.size = record.size;
  site.size_varies = record.size_varies != 0;
  for (const format::Log& log : list_at<format::Log>(trace, record.logs)) {
    if (log.kept == 0) continue;
    site.logs.push_back({log, trace});
    site.count += log.count;
  }
  std::ranges::sort(site.logs, {}, [](const Log& log) { return log.record.thread; });
  return site;
}

Word nanoseconds_now() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * Word{1'000'000'000} + now.tv_nsec;
}

}  // namespace

const Log* Site::log_of(Word thread) const {
  const auto found =
      std::ranges::lower_bound(logs, thread, {}, [](const Log& log) { return log.record.thread; });
  return found != logs.end() && found->record.thread == thread ? &*found : nullptr;
}

const Log& Site::longest_log() const {
  return *std::ranges::max_element(logs, {}, [](const Log& log) { return log.record.kept; });
}

// The file has no name, so nothing is left behind however the run ends, and its pages exist only
// once they are written.
Trace::Trace(const Limits& limits) : file_(memfd_create("spatter_trace", MFD_CLOEXEC)) {
  void* memory = MAP_FAILED;
  if (file_ >= 0 && ftruncate(file_, static_cast<off_t>(limits.memory)) == 0)
    memory = mmap(nullptr, limits.memory, PROT_READ | PROT_WRITE, MAP_SHARED, file_, 0);
  if (memory == MAP_FAILED) {
    throw std::system_error(errno, std::generic_category(),
                            "cannot make room for the trace (try a lower --max-memory)");
  }
  memory_ = {static_cast<char*>(memory), limits.memory};

  auto& header = *static_cast<format::Header*>(memory);
  header.magic = format::kMagic;
  header.token = nanoseconds_now();
  header.bytes = limits.memory;
  header.used = (sizeof header / 64 + 1) * 64;
  // A sweep is known to be whole only once the next has begun.
  header.most_runs = limits.indices + 2 * format::kWindow;
  header.skipped_accesses = limits.skipped_accesses;
  if (limits.skipped_seconds > 0)
    header.start_nanoseconds = nanoseconds_now() + static_cast<Word>(limits.skipped_seconds * 1e9);
  header.rank_count = limits.ranks.size();
  std::ranges::copy(limits.ranks, header.ranks);

  // By its path, since launchers and scripts close the descriptors that they inherit.
  const std::string setting = std::to_string(header.token) + ":/proc/" + std::to_string(getpid()) +
                              "/fd/" + std::to_string(file_);
  setenv(format::kVariable, setting.c_str(), 1);
}

Trace::~Trace() {
  munmap(memory_.data(), memory_.size());
  close(file_);
}

std::vector<Module> Trace::modules() const {
  const auto header = record_at<format::Header>(memory_, 0);
  require_intact(header.magic == format::kMagic);
  std::vector<Module> modules;
  for (const auto& record : list_at<format::Module>(memory_, header.modules)) {
    Module& module = modules.emplace_back();
    module.path.assign(record.path, strnlen(record.path, sizeof record.path));
    module.rank = record.rank;
    module.began_midway = record.skipped != 0;
    for (const auto& site : list_at<format::Site>(memory_, record.sites))
      module.sites.push_back(read_site(memory_, site, record.bias));
    std::erase_if(module.sites, [](const Site& site) { return site.logs.empty(); });
    std::ranges::stable_sort(module.sites, {}, &Site::address);
  }
  std::ranges::reverse(modules);
  return modules;
}

bool Trace::lost_sites() const { return record_at<format::Header>(memory_, 0).lost != 0; }

bool RunReader::next(Run& run) {
  const Word left = log_->record.kept - read_;
  if (left == 0) return false;
  if (at_ >= end_ && next_chunk_ != 0) {
    const auto chunk = record_at<format::Chunk>(log_->trace, next_chunk_);
    const Word start = next_chunk_ + sizeof chunk;
    require_intact(chunk.used <= chunk.capacity &&
                   start + chunk.capacity + format::kLongestPackedRun <= log_->trace.size());
    at_ = log_->trace.data() + start;
    end_ = at_ + chunk.used;
    next_chunk_ = chunk.next;
  }
  if (at_ >= end_) {
    // A kill may have come between two stores of the last run.
    run = log_->record.run;
    read_ = log_->record.kept;
    run.count = run.gap == 0 ? 0 : std::min(run.count, left);
    return run.count != 0;
  }
  std::uint16_t lengths = 0;
  std::memcpy(&lengths, at_, sizeof lengths);
  at_ += sizeof lengths;
  const auto get = [&] {
    const unsigned length = std::min(lengths & 15U, 8U);
    Word number = 0;
    std::memcpy(&number, at_, sizeof number);
    at_ += length;
    lengths >>= 4;
    return length == 8 ? number : number & ((Word{1} << 8 * length) - 1);
  };
  run.count = std::min(get(), left - 1) + 1;
  const Word folded = get();
  run.step = folded >> 1 ^ -(folded & 1);
  run.gap = get();
  run.value = get();
  require_intact(run.gap != 0);
  read_ += run.count;
  return true;
}

}  // namespace spatter::tracer
