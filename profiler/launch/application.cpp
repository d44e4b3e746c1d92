#include "profiler/launch/application.hpp"

#include <fmt/format.h>

#include "profiler/counts/places.hpp"
#include "profiler/source/kernel_names.hpp"
#include "text/input_error.hpp"
#include "text/text.hpp"

namespace spatter::profiler {
namespace {

// Names the launch in an error, if there are several.
template <class Action>
void in_launch(std::size_t number, std::size_t count, const Action& action) {
  if (count == 1) return action();
  at_place(fmt::format("launch {}", number), action);
}

}  // namespace

Application::Application(const std::vector<ptx::Module>& modules,
                         const std::vector<LaunchRequest>& requests, const Settings& settings)
    : device_(settings.memory_budget) {
  profile_.settings = settings;
  const std::vector<Kernel> kernels = kernels_of(modules);
  std::map<std::string, Kernel> named;
  for (const LaunchRequest& request : requests) {
    in_launch(steps_.size(), requests.size(), [&] {
      if (!named.contains(request.kernel))
        named[request.kernel] = find_kernel(kernels, request.kernel);
      const auto [module, function] = named[request.kernel];
      if (!programs_.contains(function)) programs_[function] = ptx::compile(*module, *function);
      const ptx::Program& program = programs_[function];
      const auto block = request.block ? request.block : function->required_block;
      if (!block) throw InputError("give the size of a block (--block)");

      const std::string prefix =
          requests.size() == 1 ? "" : fmt::format("launch{}.", steps_.size());
      ptx::Launch launch{request.grid, *block, request.shared_bytes,
                         arguments_.bind(program, request, prefix), settings.step_budget};
      if (const auto obstacle = ptx::launch_obstacle(program, launch)) throw InputError(*obstacle);
      steps_.push_back({&program, std::move(launch)});
      profile_.launches.push_back({short_name(function->name),
                                   std::string(function->name),
                                   std::string(module->target),
                                   request.grid,
                                   *block,
                                   request.shared_bytes,
                                   request.arguments,
                                   {},
                                   {}});
    });
  }
}

void Application::on_request(const ptx::Request& request) {
  recorder_.on_request(request);
  if (profile_.settings.keeps_trace) trace_.add(request);
}

void Application::on_guess(const ptx::Instruction& instruction, ptx::Decision decision,
                           ptx::Origin origin) {
  // Arguments have the lowest origins, so one that turns up later is not missed.
  const auto [known, is_new] = guesses_.try_emplace({&instruction, decision}, origin);
  if (!is_new && known->second <= origin) return;
  known->second = origin;

  const ptx::Program& program = *steps_[current_].program;
  const std::string cause = device_.memory.origins().describe(origin);
  const bool is_global = decision == ptx::Decision::kGlobalAddress;
  if (!profile_.settings.assume_zero && (is_global || ptx::is_argument(origin))) {
    const std::string_view remedy = ptx::is_argument(origin) ? "Give it with --arg, or"
                                    : origin < ptx::kHardware
                                        ? "Give them with --arg POSITION=@FILE, or"
                                        : "To go on,";
    throw InputError(fmt::format("{}: {} of {} depends on {}. {} pass --assume-zero",
                                 program.module->place(instruction.statement->line),
                                 decision == ptx::Decision::kBranch ? "the outcome" : "the address",
                                 in_quotes(instruction.statement->spelling()), cause, remedy));
  }
  profile_.assumptions.push_back({place_of(program, instruction), decision, cause});
}

void Application::on_progress(const ptx::Work& done) {
  if (!progress_) return;
  progress_(current_, static_cast<double>(done.blocks) /
                          static_cast<double>(steps_[current_].launch.grid.volume()));
}

std::string Application::advice_for(const ptx::Fault& fault) const {
  std::string advice;
  if (fault.kind() == ptx::Fault::Kind::kStepBudget) advice = ". If it does end, raise --max-steps";
  if (fault.kind() == ptx::Fault::Kind::kMemoryBudget)
    advice = ". Profile a smaller launch, or raise --max-memory";
  if (fault.kind() == ptx::Fault::Kind::kSharedAddress)
    advice = ". Dynamic shared memory is set by --shared";
  if (profile_.assumptions.empty()) return advice;
  return fmt::format("{}. The run had depended on {}, which nobody gave", advice,
                     profile_.assumptions.back().depends_on);
}

void Application::warn_of_npy_layouts() {
  for (const auto& [name, info] : arguments_.buffers()) {
    if (!info.npy) continue;
    const std::string file = in_quotes(info.file.filename().string());
    if (info.npy->fortran_order && info.npy->shape.size() > 1) {
      profile_.warnings.push_back(file +
                                  " is stored column by column, and was taken in that order");
    }
    const unsigned read = recorder_.narrowest_read(*info.buffer);
    if (info.npy->kind == 'c' || read == 0 || read == info.npy->item_bytes) continue;
    profile_.warnings.push_back(
        fmt::format("{} holds elements of {} bytes, but is read {} bytes at a time", file,
                    info.npy->item_bytes, read));
  }
}

Profile Application::run(const Progress& progress) {
  progress_ = progress;
  for (current_ = 0; current_ < steps_.size(); ++current_) {
    const Step& step = steps_[current_];
    recorder_.begin(*step.program);
    if (profile_.settings.keeps_trace) trace_.begin(*step.program);
    try {
      in_launch(current_, steps_.size(), [&] {
        profile_.launches[current_].work = device_.run(*step.program, step.launch, *this);
        profile_.launches[current_].metrics = recorder_.metrics();
        trace_.end();
      });
    } catch (const ptx::Fault& fault) {
      const std::string place = steps_.size() == 1 ? "" : fmt::format("launch {}: ", current_);
      throw ptx::Fault(fault.kind(), place + fault.what() + advice_for(fault));
    }
  }
  recorder_.summarise(profile_);
  warn_of_npy_layouts();
  return profile_;
}

}  // namespace spatter::profiler
