#include "tracer/native/samples.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstring>

#include "tracer/log/sample_format.hpp"
#include "tracer/log/shared_memory.hpp"

namespace spatter::tracer {

namespace layout = sample_format;

NativeRun::NativeRun(const std::vector<std::string>& command, const std::string& sampler) {
  const SharedMemory memory(sizeof(layout::Samples));
  auto& shared = *reinterpret_cast<layout::Samples*>(memory.bytes().data());
  shared.magic = layout::kMagic, shared.token = memory.token(), shared.bytes = sizeof shared;
  setenv(layout::kVariable, memory.setting().c_str(), 1);
  // By a descriptor, since LD_PRELOAD cannot hold a path with a space.
  const int library = open(sampler.c_str(), O_RDONLY | O_CLOEXEC);
  const char* others = std::getenv("LD_PRELOAD");
  setenv(
      "LD_PRELOAD",
      fmt::format("{} /proc/{}/fd/{}", others != nullptr ? others : "", getpid(), library).c_str(),
      1);

  const auto start = std::chrono::steady_clock::now();
  ending = run_to_end(command, {.prints_to_stderr = true});
  seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  close(library);
  has_sampler = shared.processes != 0;

  for (const layout::Stack& stack :
       std::span(shared.stacks, std::min(shared.stack_count, layout::kMostStacks))) {
    if (stack.waits != 0 || stack.depth == 0) continue;
    Sample sample{{}, stack.rank, stack.samples, static_cast<double>(stack.nanoseconds) * 1e-9};
    for (const auto [file, in_file] :
         std::span(stack.frames, std::min<int>(stack.depth, layout::kMostFrames))) {
      const bool is_return = !sample.stack.empty();
      Instruction& instruction = sample.stack.emplace_back();
      if (file >= layout::kMostFiles) continue;
      const char* name = shared.files[file];
      auto& [path, chains] =
          *files_.try_emplace(std::string(name, strnlen(name, sizeof shared.files[0]))).first;
      instruction = {&path, &chains, in_file - (is_return ? 1 : 0)};
      chains[instruction.address];
      if (is_return) continue;
      for (const int back : kStepsBack) chains[instruction.address - back];
    }
    samples.push_back(std::move(sample));
  }
  for (auto& [path, chains] : files_) describe(path, chains);
}

}  // namespace spatter::tracer
