// Any text is parsed, listed and profiled, or refused with an InputError or a Fault.

#include <cstdint>
#include <string>

#include "profiler/launch/application.hpp"
#include "profiler/output/report.hpp"
#include "profiler/ptx/parser.hpp"
#include "profiler/source/listing.hpp"
#include "text/input_error.hpp"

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
