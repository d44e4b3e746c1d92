#include "profiler/tool.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <system_error>

#include "patterns/input_error.hpp"
#include "patterns/number.hpp"

namespace spatter::profiler {

int spawn(std::vector<std::string>& command, int output, pid_t& child) {
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  const int error = posix_spawnp(&child, words[0], &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

std::string run_tool(std::vector<std::string> command, std::size_t most_bytes) {
  std::array<int, 2> pipe_ends{};
  if (pipe2(pipe_ends.data(), O_CLOEXEC) != 0)
    throw std::system_error(errno, std::generic_category(), "pipe");
  pid_t child = 0;
  const int error = spawn(command, pipe_ends[1], child);
  close(pipe_ends[1]);

  std::string output;
  std::array<char, 1 << 16> piece{};
  while (output.size() <= most_bytes) {
    const ssize_t got = read(pipe_ends[0], piece.data(), piece.size());
    if (got == 0 || (got < 0 && errno != EINTR)) break;
    if (got > 0) output.append(piece.data(), got);
  }
  close(pipe_ends[0]);
  if (error != 0) {
    throw InputError(fmt::format(
        "this needs {} from the CUDA toolkit, which {}. Put it on PATH, or give a .ptx file",
        command[0],
        error == ENOENT ? "was not found"
                        : fmt::format("cannot be run ({})", std::strerror(error))));
  }
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (output.size() > most_bytes) {
    throw InputError(fmt::format("{} wrote more than {}", command[0],
                                 format_bytes(static_cast<double>(most_bytes))));
  }
  if (!WIFEXITED(status) || WEXITSTATUS(status) != 0) {
    throw InputError(fmt::format("{} failed; its messages are above", command[0]));
  }
  return output;
}

}  // namespace spatter::profiler
