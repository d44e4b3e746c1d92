// libFuzzer targets for the readers of users' input; SPATTER_FUZZED picks one at build time.
// Anything but an InputError is a finding.
#include <sys/mman.h>
#include <unistd.h>

#include <string>

#include "patterns/generators.hpp"
#include "patterns/read/deck.hpp"
#include "patterns/read/entry_pattern.hpp"
#include "patterns/read/matrix.hpp"
#include "text/input_error.hpp"

namespace {

using namespace spatter;

std::string as_file(std::string_view bytes) {
  static const int file = memfd_create("input", 0);
  if (ftruncate(file, 0) != 0 || pwrite(file, bytes.data(), bytes.size(), 0) < 0) std::abort();
  return "/proc/self/fd/" + std::to_string(file);
}

[[maybe_unused]] Selection selection_for(std::string_view bytes) {
  const Selection choices[] = {{},
                               {},
                               {},
                               {{"2"}},
                               {{"a", "1"}},
                               {{"2", "1"}, {0}},
                               {{}, {-1}},
                               {{}, {}, Meaning::kList},
                               {{}, {0}, Meaning::kCells},
                               {{}, {1}, Meaning::kPairs},
                               {{}, {}, Meaning::kCells, true}};
  return choices[bytes.size() % std::size(choices)];
}

[[maybe_unused]] void deck(std::string_view bytes) {
  std::vector<std::string> warnings;
  for (const Entry& entry : read_deck(as_file(bytes), selection_for(bytes))) {
    const auto form = bytes.size() % 4;
    const Pattern pattern =
        pattern_of(entry, {form != 1, form == 1 || form == 2, form == 3}, warnings);
    if (pattern.gather && !pattern.gather->seed) resolved_indices(*pattern.gather);
  }
}

[[maybe_unused]] void generator(std::string_view bytes) {
  const Index promised = generated_size(bytes);
  if (std::ssize(generate(bytes).indices) > promised) std::abort();
}
[[maybe_unused]] void matrix(std::string_view bytes) {
  Reading reading;
  read_matrix_columns(as_file(bytes), selection_for(bytes), &reading);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    SPATTER_FUZZED({reinterpret_cast<const char*>(data), size});
  } catch (const InputError&) {
    // A clear refusal is what bad input should get.
  }
  return 0;
}
