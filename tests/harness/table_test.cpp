#include "harness/report/table.hpp"

#include <regex>

#include "harness/cases/expand.hpp"
#include "harness/report/summary.hpp"
#include "tests/scratch.hpp"
#include "text/columns.hpp"
#include "text/text.hpp"

namespace spatter::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::vector<Case> cases_of(Request request) {
  Remarks remarks;
  request.set_backend("openmp");
  return expand(request, all_backends(), 1, remarks);
}

CaseResult measured(const Case& c, std::set<Condition> conditions, double rate = 10e9,
                    double half_width = 0.01, Interval gain = {1, 0.97, 1.03}) {
  CaseResult result(c);
  result.status = Status::kMeasured;
  result.conditions = std::move(conditions);
  result.tuning = Tuning{c.backend_kind().variants.front(), 4};
  result.digest = "00000000000000aa";
  Json& row = result.rows.emplace_back(Json{{"run_name", result.name},
                                            {"bytes_per_second", rate},
                                            {"items_per_second", rate / 16},
                                            {"bytes_per_second_low", rate * (1 - half_width)},
                                            {"bytes_per_second_high", rate * (1 + half_width)},
                                            {"best_bytes_per_second", 2 * rate},
                                            {"stream_bytes_per_second", 40e9},
                                            {"ns_per_access", 32e9 / rate},
                                            {"bytes_moved", 1e7},
                                            {"watts", 50},
                                            {"bytes_per_joule", 2 * rate / 50}});
  if (!c.partner().empty())
    row.update({{"speedup", gain.value}, {"speedup_low", gain.low}, {"speedup_high", gain.high}});
  return result;
}

TEST(Table, HasItsColumnsAndMarks) {
  Request request;
  request.kernels = {&find_kernel("Gather")};
  for (const char* stride : {"1", "2", "3", "4"}) request.add("stride", stride);
  const std::vector<Case> cases = cases_of(request);
  ASSERT_EQ(cases.size(), 8);
  using enum Condition;
  const RunResult run{{},
                      {measured(cases[4], {}, 20e9, 0.09, {1.5, 1.4, 1.6}),
                       measured(cases[5], {kPartlyInCache}, 10e9, 0.11),
                       measured(cases[6], {kFitsInCache, kTimedInBursts}, 123456e9),
                       measured(cases[7], {kThrottled})}};
  Table table(cases, {}, false);
  std::string text;
  for (const CaseResult& result : run.cases) text += table.lines(result, result.rows);
  text = std::regex_replace(text.substr(text.find("Gather/")), std::regex(" +"), " ");
  EXPECT_THAT(split(text, '\n'),
              ElementsAre("Gather/OpenMP/uniform n:2^22 rand:0 (counting 16 bytes an access)",
                          "padded stride:1 20.00 9 40.00 50.0 1.60 1.50",
                          "padded stride:2 10.00 11! 20.00 25.0 3.20 1.00~ partly in cache",
                          "padded stride:3 123456 1 246912 - 0.00 1.00~ fits in cache",
                          "padded stride:4 10.00 1! 20.00 25.0 3.20 1.00~ throttled", ""));
  EXPECT_THAT(summary_of(run), HasSubstr("2 of 4 rows"));
}

TEST(Table, GivesEachCaseOfASweepOneLine) {
  const std::regex too_wide(".{101}");
  for (const char* sweep : {"quick", "standard", "shapes", "paper"}) {
    Request request;
    request.sweep = sweep;
    const std::vector<Case> cases = cases_of(request);
    Table table(cases, {.has_energy = true}, false);
    for (const Case& c : cases) {
      const CaseResult result = measured(c, {Condition::kPartlyInCache});
      const std::string text = table.lines(result, result.rows);
      const auto lines = split(text, '\n');
      EXPECT_THAT(std::string(lines.at(lines.size() - 2)),
                  testing::MatchesRegex("(default|padded|offset) .* 10.00 .* partly in cache"));
      EXPECT_FALSE(std::regex_search(text, too_wide)) << text;
    }
  }
}

TEST(Table, GivesEnergyOfTheMeanPassAndMarksARowThatWaitedForACpu) {
  Request request;
  request.kernels = {&find_kernel("Gather")};
  const std::vector<Case> cases = cases_of(request);
  CaseResult result = measured(cases[0], {});
  Table table(cases, {.has_energy = true}, false);
  EXPECT_THAT(table.lines(result, result.rows), HasSubstr(" 200.0"));
  for (const double percent : {9, 11}) {
    result.rows[0]["cpu_wait_pct"] = percent;
    EXPECT_EQ(is_disturbed(result, result.rows[0]), percent > 10);
  }
}

TEST(Table, CountsColumnsByCharacter) {
  EXPECT_EQ(columns_of(""), 0);
  EXPECT_EQ(columns_of("a\u00e9\u20ac\u2192"), 4);
  EXPECT_EQ(columns_of("\u8868\U0001F600"), 4);
  EXPECT_EQ(aligned({{"\u8868", "1"}, {"a", "22"}, {"a line"}}, "<>", ""),
            "\u8868   1\na   22\na line\n");
}

TEST(ResultFile, GivesBackWhatItWasGiven) {
  Request request;
  request.kernels = {&find_kernel("Gather")};
  for (const char* stride : {"1", "2"}) request.add("stride", stride);
  const std::vector<Case> cases = cases_of(request);
  CaseResult first = measured(cases[0], {Condition::kFitsInCache, Condition::kThrottled});
  first.tuning = {"prefetch", 8, 64, 2, Tuning::kNonTemporal, 128};
  first.huge_fraction = 0.4;
  first.rounds = 21;
  first.slowest_rank = {3, "node; name: 7"};
  RunResult run{{}, {first}};
  for (const Status status : {Status::kNoRoom, Status::kSkipped, Status::kFailed})
    run.cases.emplace_back(cases[run.cases.size()]).give_up(status, "needs 4 threads");

  std::vector<CaseResult> read(cases.begin(), cases.end());
  read_results(Json::parse(json_of(run, false).dump()),
               std::array{read.data(), &read[1], &read[2], &read[3]});
  const auto facts = [](const CaseResult& r) {
    return std::tie(r.status, r.reason, r.conditions, r.huge_fraction, r.tuning, r.digest, r.rounds,
                    r.slowest_rank);
  };
  EXPECT_TRUE(std::ranges::equal(read, run.cases, {}, facts, facts));
  EXPECT_EQ(
      read[0].rows.at(0).at("label"),
      "impl:prefetch vec:8 block:64 streams:2 prefetch:NTA+128; fits in cache; throttled; 40% "
      "huge pages; slowest: rank 3 on node; name: 7; digest:00000000000000aa");
}

}  // namespace
}  // namespace spatter::test
