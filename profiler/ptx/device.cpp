#include "profiler/ptx/device.hpp"

#include <fmt/format.h>

#include <cstring>

#include "profiler/ptx/block_runner.hpp"
#include "text/input_error.hpp"

namespace spatter::ptx {

std::optional<std::string> launch_obstacle(const Program& program, const Launch& launch) {
  constexpr std::uint64_t kMostSharedBytes = 1 << 20;
  const Dim3& grid = launch.grid;
  const Dim3& block = launch.block;
  const auto& required = program.kernel->required_block;
  const auto& largest = program.kernel->largest_block;
  if (grid.x > INT32_MAX || grid.y > 65535 || grid.z > 65535 || grid.volume() == 0) {
    return "a grid may be from 1,1,1 to 2147483647,65535,65535";
  }
  if (block.x > 1024 || block.y > 1024 || block.z > 64 || block.volume() == 0 ||
      block.volume() > 1024) {
    return "a block may have from 1 to 1024 threads, and at most 64 in z";
  }
  if (required && *required != block) {
    return fmt::format("the kernel needs a block of {},{},{}", required->x, required->y,
                       required->z);
  }
  if (largest && block.volume() > largest->volume()) {
    return fmt::format("the kernel allows at most {} threads in a block", largest->volume());
  }
  if (launch.dynamic_shared_bytes > kMostSharedBytes)
    return "dynamic shared memory may be at most 1 MiB";
  return std::nullopt;
}

Buffer& Device::variable(const Module& module, const Variable& variable) {
  // Initial values may point to other variables, in a chain of any length or in a ring.
  std::vector<const Variable*> unfilled;
  const auto buffer_of = [&](const Variable& wanted) -> Buffer& {
    Buffer*& buffer = variables_[&wanted];
    if (buffer == nullptr) {
      buffer = &memory.add(std::string(wanted.name),
                           wanted.bytes > 0 ? std::optional(wanted.bytes) : std::nullopt);
      buffer->is_constant = wanted.space == Space::kConstant;
      if (!wanted.initial.empty()) unfilled.push_back(&wanted);
    }
    return *buffer;
  };
  Buffer& result = buffer_of(variable);
  while (!unfilled.empty()) {
    const Variable& next = *unfilled.back();
    unfilled.pop_back();
    memory.budget().require(next.bytes);
    std::vector<std::uint8_t> contents(next.bytes);
    for (const Initial& initial : next.initial) {
      const auto pointee = module.variables.find(initial.symbol);
      const std::uint64_t base =
          pointee == module.variables.end() ? 0 : buffer_of(pointee->second).address();
      const std::uint64_t bits = (base + initial.bits) >> initial.shift;
      std::memcpy(&contents[initial.offset], &bits, next.type.bytes);
    }
    buffer_of(next).give(std::move(contents));
  }
  return result;
}

Work Device::run(const Program& program, const Launch& launch, Observer& observer) {
  if (const auto obstacle = launch_obstacle(program, launch)) throw InputError(*obstacle);
  std::vector<std::pair<Slot, std::uint64_t>> constants = program.literals;
  for (const auto& [slot, declaration] : program.variables) {
    constants.emplace_back(slot, variable(*program.module, *declaration).address());
  }
  BlockRunner runner(program, launch, constants, memory, observer);
  for (std::uint32_t z = 0; z < launch.grid.z; ++z) {
    for (std::uint32_t y = 0; y < launch.grid.y; ++y) {
      for (std::uint32_t x = 0; x < launch.grid.x; ++x) runner.run({x, y, z});
    }
  }
  return runner.work();
}

}  // namespace spatter::ptx
