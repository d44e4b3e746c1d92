#pragma once

#include <nlohmann/json.hpp>
#include <set>

#include "harness/cases/case.hpp"
#include "harness/results/measurement.hpp"

namespace spatter {

using Json = nlohmann::ordered_json;

enum class Status { kPending, kMeasured, kNoRoom, kSkipped, kFailed };

/// What held on some rank, in some repetition. docs/results.md explains each.
enum class Condition {
  kFitsInCache,
  kPartlyInCache,
  kCacheSizeAssumed,
  kAtomicAdds,
  kSeveralWriters,
  kCompressed,
  kSharedCard,
  kTimedInBursts,
  kIncludesLaunchDelays,
  kThrottled,
};

/// With this part of the buffers on huge pages, they count as granted.
inline constexpr double kEnoughHugePages = 0.9;

/// All that is known of one case, from its listing to its rows.
struct CaseResult {
  explicit CaseResult(const Case& of);
  /// Of a plain BENCHMARK, which has no Case and only rows.
  explicit CaseResult(std::string its_name) : name(std::move(its_name)) {}

  std::string name;
  std::optional<Case> c;
  Status status = Status::kPending;
  std::string reason = "interrupted";  ///< why it has no rows

  bool has_facts = true;  ///< rows from d34797b have the next six only in their labels
  std::set<Condition> conditions;
  std::optional<double> huge_fraction;  ///< the least, if huge pages were asked of the host
  std::optional<Tuning> tuning;
  std::string digest;  ///< of the indices, where the name cannot promise them
  Index rounds = 0;    ///< of a repetition
  std::optional<std::pair<int, std::string>> slowest_rank;  ///< with its host

  std::vector<Measurement> repetitions;  ///< until the report has taken the rows
  /// Each repetition, and then their aggregates, as Google Benchmark writes them.
  std::vector<Json> rows;

  bool is(Status other) const { return status == other; }
  bool has(Condition condition) const { return conditions.contains(condition); }
  /// The repetition with the median speed-up, or without a partner the median time.
  const Measurement& typical() const;
  /// A skip or a failure drops all repetitions.
  void give_up(Status why, std::string its_reason);
  /// "failed", or "skipped" for any other case that has no rows.
  const char* status_word() const { return is(Status::kFailed) ? "failed" : "skipped"; }
};

/// The cases that took turns with each other, and so end together.
using Group = std::span<const CaseResult>;

/// The notes of docs/results.md, in the label's order. A condition in `hidden` is left out.
std::vector<std::string> notes_of(const CaseResult& result, bool has_tuning, bool has_digest,
                                  const std::set<Condition>& hidden = {});
/// Such as "fits in cache".
std::string_view words_of(Condition condition);

}  // namespace spatter
