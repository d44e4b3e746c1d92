#pragma once

#include <list>

#include "harness/results/case_result.hpp"
#include "harness/results/explanation.hpp"

// Format 1 of docs/results.md, both ways.
namespace spatter {

/// What a result file holds.
struct RunResult {
  Json context;
  std::list<CaseResult> cases;  ///< in the order of a listing
  std::vector<explain::Explanation> explanations = {};
  bool has_ended = false;  ///< until then, the file does not list the cases that are pending
};

/// The rows to write. With `aggregates_only`, those of a case that has some are only these.
std::span<const Json> rows_of(const CaseResult& result, bool aggregates_only);

/// Adds the keys `label` and `case` to a row.
Json with_facts(Json row, const CaseResult& result);

/// `status` and `reason`, of a case that has no rows.
Json json_of_status(const CaseResult& result);

/// The whole file. `benchmarks` is its last key, so that it can grow.
Json json_of(const RunResult& run, bool aggregates_only);

/// Gives each of `cases` what `file` has of it. Throws Json::exception if that is malformed.
void read_results(const Json& file, std::span<CaseResult* const> cases);

}  // namespace spatter
