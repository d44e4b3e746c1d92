#include "profiler/counts/places.hpp"

#include <algorithm>
#include <vector>

#include "profiler/source/kernel_names.hpp"
#include "text/text.hpp"

namespace spatter::profiler {
namespace {

constexpr std::size_t kDeepestInlining = 256;

// The instruction's own line, then the calls that it was inlined through.
std::vector<SourcePlace> frames_of(const ptx::Module& module, const ptx::Statement& statement) {
  std::vector<SourcePlace> frames;
  std::uint32_t at = statement.frame;
  for (std::size_t depth = 0; at != 0 && depth < kDeepestInlining; ++depth) {
    const ptx::Frame& frame = module.frames[at];
    const auto file = module.source_files.find(frame.file);
    if (file != module.source_files.end() && frame.line != 0)
      frames.push_back({file->second, frame.line});
    at = frame.caller;
  }
  return frames;
}

// Code inlined from another file, such as __ldg(), is put down to the line that calls it.
SourcePlace innermost_in_outer_file(const std::vector<SourcePlace>& frames) {
  if (frames.empty()) return {};
  return *std::find_if(frames.begin(), frames.end(),
                       [&](const SourcePlace& frame) { return frame.file == frames.back().file; });
}

}  // namespace

bool is_library(std::string_view path) {
  // nvcc finds its own headers through bin/../, wherever it is installed.
  for (const char* part : {"/bin/../", "/include/cccl/", "/thrust/", "/cub/", "/include/cuda/",
                           "/include/c++/", "-linux/include/", "/include/cuda_runtime.h"}) {
    if (path.find(part) != path.npos && !path.ends_with(".cu")) return true;
  }
  return path.starts_with("/usr/include/") || path.starts_with("/usr/local/cuda") ||
         path.ends_with(".stub.c");
}

Place place_of(const ptx::Program& program, const ptx::Instruction& instruction,
               const SourcePlace& launched_at) {
  const ptx::Statement& statement = *instruction.statement;
  const std::vector<SourcePlace> frames = frames_of(*program.module, statement);
  std::vector<SourcePlace> users = frames;
  std::erase_if(users, [](const SourcePlace& frame) { return is_library(frame.file); });

  Place place{short_name(program.kernel->name),
              statement.spelling(),
              statement.line,
              innermost_in_outer_file(users.empty() ? frames : users),
              {}};
  if (!frames.empty() && is_library(frames[0].file)) place.library = frames[0];
  if (users.empty() && place.library.line != 0 && launched_at.line != 0) place.source = launched_at;
  return place;
}

std::string text_of(const SourcePlace& place) {
  if (place.line == 0) return "-";
  return printable(place.file.substr(place.file.rfind('/') + 1)) + ':' + std::to_string(place.line);
}

}  // namespace spatter::profiler
