#include <cstdio>

#include "patterns/input_error.hpp"
#include "tracer/build.hpp"
#include "tracer/run.hpp"

namespace {

constexpr int kFailed = 1;
constexpr int kBadInput = 2;

int print(const std::string& text) {
  return std::fputs(text.c_str(), stdout) >= 0 && std::fflush(stdout) == 0 ? 0 : kFailed;
}

}  // namespace

int main(int argc, char** argv) {
  using namespace spatter::tracer;
  Ending ending;
  const auto fail = [&](int code, const char* message) {
    std::fprintf(stderr, "spatter_trace: %s\n", message);
    return ending.code != 0 ? ending.code : code;
  };
  try {
    const Command command = parse_command_line({argv + 1, argv + argc});
    if (command.action == Command::Action::kHelp) return print(help_text());
    if (command.action == Command::Action::kVersion)
      return print("spatter_trace " SPATTER_VERSION "\n");
    if (command.action == Command::Action::kBuild) return build_for_tracing(command.words);
    trace_program(command, ending);
    return ending.code;
  } catch (const spatter::InputError& error) {
    return fail(kBadInput, error.what());
  } catch (const std::bad_alloc&) {
    return fail(kFailed, "out of memory; try a lower --max-indices");
  } catch (const std::exception& error) {
    return fail(kFailed, error.what());
  }
}
