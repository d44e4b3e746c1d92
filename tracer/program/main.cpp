#include <malloc.h>

#include "text/exit_code.hpp"
#include "tracer/program/build.hpp"
#include "tracer/program/run.hpp"

int main(int argc, char** argv) {
  using namespace spatter::tracer;
  // The analysis makes and drops hundreds of long lists, whose pages would be faulted in each time.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 256 << 20);
  spatter::Ending ending;
  const int code =
      spatter::exit_code_of("spatter_trace", "out of memory; try a lower --max-indices", [&] {
        const Command command = parse_command_line({argv + 1, argv + argc});
        std::cout << command.answer.value_or("");
        if (!command.answer && command.builds) return build_for_tracing(command.words);
        if (!command.answer) trace_program(command, ending);
        return 0;
      });
  return ending.code != 0 ? ending.code : code;
}
