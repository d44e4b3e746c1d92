#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "profiler/ptx/origin.hpp"
#include "profiler/ptx/program.hpp"

namespace spatter::ptx {

enum class Access : std::uint8_t { kLoad, kStore, kAtomic };

/// One warp executing one access to global or shared memory.
struct Request {
  const Instruction& instruction;
  Access access;
  unsigned warp;  ///< Within its block.
  Mask lanes;     ///< Those whose address is in that memory; never none.
  const std::array<std::uint64_t, kWarpSize>& addresses;
  unsigned bytes;          ///< For each lane.
  unsigned element_bytes;  ///< Less than `bytes` for a vector.
};

/// What an unknown value decided.
enum class Decision : std::uint8_t {
  kGlobalAddress,
  kOtherAddress,  ///< In shared, local or constant memory.
  kBranch
};

struct Work {
  std::uint64_t blocks = 0;
  std::uint64_t warp_instructions = 0;
  std::uint64_t thread_instructions = 0;
};

/// Watches a launch. A member may throw to end it.
class Observer {
 public:
  virtual ~Observer() = default;
  /// Blocks run one after another.
  virtual void on_block() {}
  virtual void on_request(const Request& /*request*/) {}
  /// The low 32 bits of its addresses are offsets in the block's shared memory.
  virtual void on_shared_request(const Request& /*request*/) {}
  /// What one thread's printf has made.
  virtual void on_print(std::string_view /*text*/) {}
  /// Called before the instruction acts on a value that nobody gave.
  virtual void on_guess(const Instruction& /*instruction*/, Decision /*decision*/,
                        Origin /*origin*/) {}
  /// Called several times a second.
  virtual void on_progress(const Work& /*done*/) {}
};

}  // namespace spatter::ptx
