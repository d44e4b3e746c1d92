#include "harness/explain/programs.hpp"

#include <fmt/format.h>

#include <chrono>

#include "harness/explain/advice.hpp"
#include "harness/explain/program_gain.hpp"
#include "harness/explain/text.hpp"

namespace spatter::explain {
namespace {

// A program's entries share this time by their shares. None is left out when it runs out.
constexpr std::chrono::duration<double> kTimeForAProgram{120};

// A deck's entries on one backend. Where flags make several cases of an entry, each is in another
// program. A case that is no deck's stands alone.
std::vector<Program> programs_of(const std::vector<Case>& cases) {
  std::vector<Program> programs;
  std::map<std::pair<std::string, std::string_view>, int> cases_of_entry;
  std::map<std::tuple<std::string, std::string_view, int>, std::size_t> places;
  for (const Case& c : cases) {
    std::size_t place = programs.size();
    if (c.user && !c.user->deck.empty()) {
      const int number = cases_of_entry[{c.user->name, c.backend}]++;
      place = places.try_emplace({c.user->deck, c.backend, number}, place).first->second;
    }
    if (place == programs.size()) programs.emplace_back();
    programs[place].push_back({&c});
  }
  return programs;
}

// Other decks are collections of patterns, of which each is wanted in full.
bool describes_a_run(const Program& program) {
  return std::ranges::any_of(program, [](const Loop& loop) {
    const Origin& origin = origin_of(*loop.c);
    return origin.source || origin.weight || origin.share || origin.seconds;
  });
}

// What the known shares leave is divided among the other entries, by their weighted times.
void estimate_shares(Program& program) {
  const auto weighted_seconds = [](const Loop& loop) {
    const Origin& origin = origin_of(*loop.c);
    return origin.share ? 0 : origin.passes() * origin.seconds.value_or(loop.replay_seconds);
  };
  double left = 1;
  double total = 0;
  for (const Loop& loop : program) {
    left = std::max(left - origin_of(*loop.c).share.value_or(0), 0.0);
    total += weighted_seconds(loop);
  }
  for (Loop& loop : program) {
    loop.share =
        origin_of(*loop.c).share.value_or(total > 0 ? left * weighted_seconds(loop) / total : 0);
  }
}

void record_replay(Loop& loop, const CaseResult& given) {
  if (!given.is(Status::kMeasured)) return;
  const Measurement& m = given.typical();
  loop.replay_seconds = m.mean_seconds();
  loop.is_disturbed = is_disturbed(m.rate(), m.cpu_wait);
}

class Adviser {
 public:
  Adviser(const Tools& tools, const std::function<void(Explained)>& take, std::size_t cases)
      : tools_(tools), take_(take), cases_(cases) {}

  void explain_each(Program& program) {
    for (Loop& loop : program) explain(loop, CaseResult(*loop.c), {});
    estimate_shares(program);
  }

  void explain_the_costly(Program& program) {
    const auto deadline = std::chrono::steady_clock::now() + kTimeForAProgram;
    const std::span<Loop> costly = select(program);
    double share_left = 0;
    for (Loop& loop : costly) {
      time_once(loop);
      share_left += loop.share;
    }
    for (Loop& loop : costly) {
      const CaseResult& given = replays_.at(loop.c);
      Scope scope{.place = {}, .is_brief = costly.size() > 1};
      if (scope.is_brief && given.is(Status::kMeasured)) {
        scope.seconds = (deadline - std::chrono::steady_clock::now()) /
                        std::chrono::duration<double>(1) * loop.share /
                        std::max(share_left, kLeastShare);
      }
      explain(loop, given, scope);
      share_left -= loop.share;
    }
  }

 private:
  void time_once(Loop& loop) {
    if (replays_.contains(loop.c)) return;
    tools_.console.note(fmt::format("replaying {}", place_of(*loop.c)));
    record_replay(loop, replays_.emplace(loop.c, time_alone(*loop.c, tools_)).first->second);
  }

  // Puts the costliest first, and reports those that are skipped. The first is never skipped, so
  // that a filter can ask for any one entry.
  std::span<Loop> select(Program& program) {
    for (Loop& loop : program) {
      if (!origin_of(*loop.c).share && !origin_of(*loop.c).seconds) time_once(loop);
    }
    estimate_shares(program);
    std::ranges::stable_sort(program, std::greater(), &Loop::share);
    const auto is_kept = [&](const Loop& loop) {
      const auto replay = replays_.find(loop.c);
      return loop.share >= kLeastShare ||
             (replay != replays_.end() && !replay->second.is(Status::kMeasured));
    };
    const auto small = std::stable_partition(program.begin() + 1, program.end(), is_kept);
    for (Loop& loop : std::span(small, program.end())) {
      loop.is_small = true;
      const auto [replay, is_untimed] = replays_.try_emplace(loop.c, *loop.c);
      if (is_untimed) {
        replay->second.give_up(
            Status::kSkipped, fmt::format("it takes {} of the time, which is too little to explain",
                                          percent_of_time(loop.share)));
      }
      take_({{replay->second}});
      ++done_;
    }
    return {program.begin(), small};
  }

  void explain(Loop& loop, const CaseResult& given, Scope scope) {
    scope.place = fmt::format("{}/{}", ++done_, cases_);
    Explained explained = explain_case(given, tools_, scope);
    record_replay(loop, explained.results.front());
    loop.explanation = explained.explanation;
    take_(std::move(explained));
    tools_.print("\n");
  }

  const Tools& tools_;
  const std::function<void(Explained)>& take_;
  std::size_t cases_;
  std::size_t done_ = 0;
  std::map<const Case*, CaseResult> replays_;  // the rows as given, timed alone
};

}  // namespace

void explain_all(const std::vector<Case>& cases, const Tools& tools,
                 const std::function<void(Explained)>& take) {
  Adviser adviser(tools, take, cases.size());
  std::string summaries;
  bool is_any_explained = false;
  for (Program& program : programs_of(cases)) {
    const bool is_of_a_run = describes_a_run(program);
    is_of_a_run ? adviser.explain_the_costly(program) : adviser.explain_each(program);
    if (std::ranges::none_of(program, [](const Loop& l) { return l.explanation.has_value(); }))
      continue;
    is_any_explained = true;
    if (is_of_a_run || program.size() > 1)
      summaries += (summaries.empty() ? "" : "\n") + advice_on(program);
  }
  if (is_any_explained) tools.print(summaries.empty() ? closing_words() : summaries);
}

}  // namespace spatter::explain
