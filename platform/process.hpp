#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

// Child processes, found on PATH and started with no shell. A program that cannot be started is an
// InputError.
namespace spatter {

struct Ending {
  int code = 0;       ///< as a shell gives it: 128 + the signal, if there was one
  int signal = 0;     ///< that killed it
  int interrupt = 0;  ///< the first signal that this process was sent meanwhile
};

struct ChildOptions {
  bool prints_to_stderr = false;       ///< in place of standard output
  bool dies_at_second_signal = false;  ///< by SIGKILL
};

/// Runs `command` on our own input and output. Signals sent to us meanwhile go to it.
Ending run_to_end(const std::vector<std::string>& command, const ChildOptions& options = {});

/// Its standard output, or a little more than `most_bytes` of it. Nothing if it failed.
std::optional<std::string> output_of(const std::vector<std::string>& command,
                                     std::size_t most_bytes = 1 << 20);

/// Where this program's own `file` lies: in `built` below its folder, or once it is installed, in
/// `installed`. Throws std::runtime_error.
std::filesystem::path own_file(const char* file, const char* built, const char* installed);

/// Replaces this process by `command`.
[[noreturn]] void become(const std::vector<std::string>& command);

}  // namespace spatter
