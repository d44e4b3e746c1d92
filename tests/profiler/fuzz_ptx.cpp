// Any text is parsed, listed and profiled, or refused with an InputError or a Fault.

#include <cstdint>
#include <string>

#include "patterns/input_error.hpp"
#include "profiler/application.hpp"
#include "profiler/listing.hpp"
#include "profiler/ptx/parser.hpp"
#include "profiler/report.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace spatter;
  try {
    const auto modules = ptx::parse(std::string(data, data + size), "fuzz.ptx");
    profiler::listing_of(modules, "");
    profiler::LaunchRequest launch;
    launch.grid = {2};
    launch.block = {40};
    launch.shared_bytes = 256;
    profiler::Settings settings;
    settings.assume_zero = true;
    settings.step_budget = 1000;
    settings.memory_budget = 8 << 20;
    profiler::report_of(profiler::Application(modules, {launch}, settings).run());
  } catch (const InputError&) {
  } catch (const ptx::Fault&) {
  }
  return 0;
}
