#include "tracer/log/trace.hpp"

#include <algorithm>
#include <cstring>
#include <ctime>
#include <stdexcept>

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

Site read_site(std::span<const char> trace, const format::Site& record, Word start) {
  require_intact(record.size != 0 && record.kind <= Kind::kUpdate);
  Site site;
  // A return address is one past its call, and may belong to the next line.
  site.address = start + format::return_address_of(record.key) - 1;
  site.kind = record.kind;
  site.size = record.size;
  site.size_varies = record.size_varies != 0;
  site.is_on_stack = format::is_on_stack(record.key);
  for (const format::Log& log : list_at<format::Log>(trace, record.logs)) {
    site.skipped += log.skipped;
    if (log.kept == 0) continue;
    site.logs.push_back({log, trace});
    site.count += log.count;
  }
  std::ranges::sort(site.logs, {}, [](const Log& log) { return log.record.thread; });
  if (site.logs.empty()) return site;
  for (const Word caller : site.logs[0].record.callers) {
    if (caller != 0) site.callers.push_back(start + caller - 1);
  }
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

Trace::Trace(const Limits& limits) : shared_(limits.memory), memory_(shared_.bytes()) {
  auto& header = *reinterpret_cast<format::Header*>(memory_.data());
  header.magic = format::kMagic;
  header.token = shared_.token();
  header.bytes = limits.memory;
  header.used = (sizeof header / 64 + 1) * 64;
  // A sweep is known to be whole only once the next has begun.
  header.most_runs = limits.indices + 2 * format::kWindow;
  header.skipped_accesses = limits.skipped_accesses;
  if (limits.skipped_seconds > 0)
    header.start_nanoseconds = nanoseconds_now() + static_cast<Word>(limits.skipped_seconds * 1e9);
  header.rank_count = limits.ranks.size();
  std::ranges::copy(limits.ranks, header.ranks);
  setenv(format::kVariable, shared_.setting().c_str(), 1);
}

std::vector<Module> Trace::modules() const {
  const auto header = record_at<format::Header>(memory_, 0);
  require_intact(header.magic == format::kMagic);
  std::vector<Module> modules;
  for (const auto& record : list_at<format::Module>(memory_, header.modules)) {
    Module& module = modules.emplace_back();
    module.path.assign(record.path, strnlen(record.path, sizeof record.path));
    module.rank = record.rank;
    for (const auto& site : list_at<format::Site>(memory_, record.sites)) {
      module.sites.push_back(read_site(memory_, site, record.start));
      module.skipped += module.sites.back().skipped;
    }
    std::erase_if(module.sites, [](const Site& site) { return site.logs.empty(); });
    std::ranges::stable_sort(module.sites, {}, &Site::address);
  }
  std::ranges::reverse(modules);
  return modules;
}

bool Trace::lost_sites() const { return record_at<format::Header>(memory_, 0).lost != 0; }

bool RunReader::next_chunk() {
  if (next_chunk_ == 0) return false;
  const auto chunk = record_at<format::Chunk>(log_->trace, next_chunk_);
  const Word start = next_chunk_ + sizeof chunk;
  require_intact(chunk.used <= chunk.capacity &&
                 start + chunk.capacity + format::kLongestPackedRun <= log_->trace.size());
  at_ = log_->trace.data() + start;
  end_ = at_ + chunk.used;
  next_chunk_ = chunk.next;
  return at_ < end_;
}

// A kill may have come between two stores of the last run.
bool RunReader::last_run(Run& run) {
  run = log_->record.run;
  run.count = run.gap == 0 ? 0 : std::min(run.count, left_);
  left_ = 0;
  return run.count != 0;
}

}  // namespace spatter::tracer
