#include "benchmarks/programs/take_turns.hpp"

#include <cmath>
#include <iostream>
#include <nlohmann/json.hpp>

#include "benchmarks/build_info.hpp"
#include "benchmarks/measure/all_ranks.hpp"
#include "benchmarks/measure/label.hpp"
#include "patterns/input_error.hpp"
#include "patterns/text.hpp"

namespace spatter {
namespace {

using Json = nlohmann::ordered_json;

constexpr double kTurnSeconds = 0.004;

class Player {
 public:
  Player(const std::vector<Case>& cases, OpenDevices& devices, Resources& resources)
      : devices_(devices), resources_(resources) {
    for (const Case& c : cases) cases_.emplace(c.name(), &c);
  }

  Json answer(const std::string& line) {
    Json reply = {{"status", "ok"}};
    const std::string command = line.substr(0, line.find(' '));
    try {
      if (command == "open" || command == "retune") {
        open(line.substr(std::min(line.size(), command.size() + 1)), command == "retune", reply);
      } else if (line == "turn" && experiment_) {
        const double sample = entrant_.seconds * static_cast<double>(entrant_.burst);
        reply["seconds"] =
            mean(take_turn(entrant_, static_cast<Index>(std::ceil(kTurnSeconds / sample))).seconds);
      } else if (line == "close" && experiment_) {
        experiment_->check(*open_, tunings_.at(open_), entrant_.burst);
        close();
      } else {
        throw InputError("--take-turns: cannot follow " + in_quotes(line));
      }
    } catch (const Skip& skip) {
      close();
      reply = {{"status", "skipped"}, {"reason", skip.what()}};
    } catch (const Failure& failure) {
      close();
      reply = {{"status", "failed"}, {"reason", failure.what()}};
    }
    for (const OpenDevice& device : devices_.open) device.backend->rest();
    return reply;
  }

 private:
  void open(const std::string& name, bool retunes, Json& reply) {
    if (!cases_.contains(name))
      throw InputError("--take-turns: no case is named " + in_quotes(name));
    close();
    const Case& c = *(open_ = cases_.at(name));
    if (c.refusal) throw Skip(*c.refusal);
    Backend& backend = *devices_.of(c.backend).backend;
    experiment_ =
        std::make_unique<Experiment>(c, std::vector{c.allocator}, backend, resources_.host, true);
    if (retunes || !tunings_.contains(&c)) tunings_[&c] = experiment_->tune(c);
    entrant_ = experiment_->entrant(c, tunings_.at(&c));

    const Job& job = experiment_->plan().job;
    Measurement m;
    m.tuning = tunings_.at(&c);
    m.threads = c.threads() > 0 ? c.threads() : backend.device().threads;
    m.timings.burst = entrant_.burst;
    reply["label"] =
        label_of(c, experiment_->conditions(), m, c.user ? digest_over_ranks(job) : "", false);
    reply["memory_bytes"] = experiment_->memory_bytes();
  }

  // The next case gets fresh pages.
  void close() {
    experiment_.reset();
    resources_.pool.release();
  }

  OpenDevices& devices_;
  Resources& resources_;
  std::map<std::string, const Case*> cases_;
  std::map<const Case*, Tuning> tunings_;
  const Case* open_ = nullptr;
  std::unique_ptr<Experiment> experiment_;
  Entrant entrant_;
};

}  // namespace

void take_turns(const std::vector<Case>& cases, OpenDevices& devices, Resources& resources,
                Console& console) {
  const auto say = [&](const Json& json) {
    console.print(json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n');
  };
  Json greeting = {{"protocol", 1},
                   {"cases", Json::array()},
                   {"context",
                    {{"spatter_version", kVersion},
                     {"compiler", kCompiler},
                     {"compiler_flags", kCompilerFlags},
                     {"build_type", kBuildType}}}};
  for (const Case& c : cases) greeting["cases"].push_back(c.name());
  say(greeting);
  Player player(cases, devices, resources);
  for (std::string line; std::getline(std::cin, line);) say(player.answer(line));
}

}  // namespace spatter
