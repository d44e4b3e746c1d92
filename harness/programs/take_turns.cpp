#include "harness/programs/take_turns.hpp"

#include <cmath>
#include <iostream>

#include "harness/build_info.hpp"
#include "harness/measure/library_run.hpp"
#include "harness/results/result_json.hpp"
#include "text/input_error.hpp"
#include "text/text.hpp"
#include "text/version.hpp"

namespace spatter {
namespace {

constexpr double kTurnSeconds = 0.004;

class TurnServer {
 public:
  TurnServer(OpenDevices& devices, Resources& resources, Console& console)
      : devices_(devices), resources_(resources), runner_(devices, resources, console, {}) {}

  void add(const CaseResult& listed) { cases_.emplace(listed.name, listed); }

  Json answer(const std::string& line) {
    Json reply = {{"status", "ok"}};
    const std::string command = line.substr(0, line.find(' '));
    const bool opens = command == "open" || command == "retune";
    if (opens) select(line.substr(std::min(line.size(), command.size() + 1)), command == "retune");
    if (!open_ || (!opens && line != "turn" && line != "close"))
      throw InputError("--take-turns: cannot follow " + in_quotes(line));
    catch_skip_or_failure({&*open_, 1}, [&] {
      if (opens && open_->c && open_->is(Status::kPending)) reply = set_up(reply);
      if (line == "turn") reply["seconds"] = experiment_ ? turn() : turn_of_plain();
      if (line == "close" && experiment_)
        experiment_->check(*open_->c, *open_->tuning, kernel_.burst);
    });
    if (!open_->is(Status::kPending)) reply = json_of_status(*open_);
    if (!open_->is(Status::kPending) || line == "close") close();
    for (const OpenDevice& device : devices_.open) device.backend->rest();
    return reply;
  }

 private:
  void select(const std::string& name, bool retunes) {
    if (!cases_.contains(name))
      throw InputError("--take-turns: no case is named " + in_quotes(name));
    close();
    if (retunes) cases_.at(name).tuning.reset();
    open_ = cases_.at(name);
  }

  Json set_up(Json reply) {
    const Case& c = *open_->c;
    experiment_ = std::make_unique<Experiment>(
        c, std::vector{c.allocator}, *devices_.of(c.backend).backend, resources_.host, true);
    if (!open_->tuning) cases_.at(open_->name).tuning = open_->tuning = experiment_->tune(c);
    kernel_ = experiment_->timed_kernel(c, *open_->tuning);
    experiment_->describe(*open_);
    return with_facts(std::move(reply), *open_);
  }

  double turn() const {
    const double sample = kernel_.seconds * static_cast<double>(kernel_.burst);
    return mean(take_turn(kernel_, static_cast<Index>(std::ceil(kTurnSeconds / sample))).seconds);
  }

  double turn_of_plain() {
    Comparison alone{{*open_}};
    LibraryFlags flags;
    flags.min_seconds = kTurnSeconds;
    run_with_library({&alone, 1}, runner_, flags, [](Comparison&) {});
    const CaseResult& result = alone.results.front();
    if (result.rows.empty()) open_->give_up(result.status, result.reason);
    if (result.rows.empty()) return 0;
    const Json& row = result.rows.front();
    const auto thousands = position_among(row.value("time_unit", ""), {"s", "ms", "us", "ns"});
    return row.value("real_time", 0.0) / std::pow(1000, thousands);
  }

  // The next case gets fresh pages.
  void close() {
    experiment_.reset();
    open_.reset();
    resources_.pool.release();
  }

  OpenDevices& devices_;
  Resources& resources_;
  CaseRunner runner_;
  std::map<std::string, CaseResult> cases_;
  std::optional<CaseResult> open_;
  std::unique_ptr<Experiment> experiment_;
  TimedKernel kernel_;
};

}  // namespace

void take_turns(const std::vector<Case>& cases, const std::vector<std::string>& plain,
                OpenDevices& devices, Resources& resources, Console& console) {
  const auto say = [&](const Json& json) {
    console.print(json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n');
  };
  Json greeting = {{"protocol", 1},
                   {"cases", Json::array()},
                   {"context",
                    {{"spatter_version", version()},
                     {"compiler", kCompiler},
                     {"compiler_flags", kCompilerFlags},
                     {"build_type", kBuildType}}}};
  std::vector<CaseResult> listed(plain.begin(), plain.end());
  for (const Case& c : cases) listed.emplace_back(c);
  TurnServer server(devices, resources, console);
  for (const CaseResult& result : listed) {
    server.add(result);
    greeting["cases"].push_back(result.name);
  }
  say(greeting);
  for (std::string line; std::getline(std::cin, line);) say(server.answer(line));
}

}  // namespace spatter
