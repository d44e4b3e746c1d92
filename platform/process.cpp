#include "platform/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <system_error>

#include "platform/signals.hpp"
#include "text/input_error.hpp"
#include "text/text.hpp"

namespace spatter {
namespace {

using Command = std::vector<std::string>;

std::vector<char*> argv_of(const Command& command) {
  std::vector<char*> argv;
  for (const std::string& word : command) argv.push_back(const_cast<char*>(word.c_str()));
  argv.push_back(nullptr);
  return argv;
}

[[noreturn]] void refuse(const std::string& program, int error) {
  std::string message = "cannot run " + in_quotes(program) + ": " + std::strerror(error);
  if (program.find('/') == std::string::npos && access(program.c_str(), X_OK) == 0)
    message += " (it is not on PATH; try ./" + printable(program) + ")";
  throw InputError(message);
}

// Returns an error number, or 0. The child blocks the signals in `blocked`.
int spawn(const Command& command, int output, const sigset_t& blocked, pid_t& child) {
  std::signal(SIGCHLD, SIG_DFL);  // If it is ignored, the child's exit code is lost.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &blocked);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (output != STDOUT_FILENO) posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  const int error = posix_spawnp(&child, command[0].c_str(), &actions, &attributes,
                                 argv_of(command).data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  return error;
}

}  // namespace

Ending run_to_end(const Command& command, const ChildOptions& options) {
  sigset_t awaited, before;
  sigemptyset(&awaited);
  for (const int signal : kStopSignals) {
    struct sigaction action {};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler != SIG_IGN) sigaddset(&awaited, signal);  // nohup ignores SIGHUP
  }
  sigaddset(&awaited, SIGQUIT);
  sigaddset(&awaited, SIGCHLD);
  sigprocmask(SIG_BLOCK, &awaited, &before);
  pid_t child = 0;
  const int error =
      spawn(command, options.prints_to_stderr ? STDERR_FILENO : STDOUT_FILENO, before, child);

  StopRequests requests;
  int status = 0;
  while (error == 0 && waitpid(child, &status, WNOHANG) == 0) {
    siginfo_t sent{};
    const int signal = sigwaitinfo(&awaited, &sent);
    if (signal <= 0 || signal == SIGCHLD) continue;
    const bool is_from_terminal =  // so the child has it already
        (signal == SIGINT || signal == SIGQUIT) && sent.si_code == SI_KERNEL;
    if (requests.add(signal) == StopRequests::Kind::kSecond && options.dies_at_second_signal) {
      kill(child, SIGKILL);
    } else if (!is_from_terminal) {
      kill(child, signal);
    }
  }
  // The signal that ended the child may still be pending for us.
  const timespec now{};
  for (int signal = 0; (signal = sigtimedwait(&awaited, nullptr, &now)) > 0;) {
    if (signal != SIGCHLD) requests.add(signal);
  }
  sigprocmask(SIG_SETMASK, &before, nullptr);
  if (error != 0) refuse(command[0], error);
  const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  return {signal != 0 ? 128 + signal : WEXITSTATUS(status), signal, requests.first_signal()};
}

std::optional<std::string> output_of(const Command& command, std::size_t most_bytes) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0)
    throw std::system_error(errno, std::generic_category(), "pipe");
  sigset_t none;
  sigemptyset(&none);
  pid_t child = 0;
  const int error = spawn(command, ends[1], none, child);
  close(ends[1]);
  std::string text;
  std::array<char, 1 << 16> block{};
  for (ssize_t got = 0;
       text.size() <= most_bytes && (got = read(ends[0], block.data(), block.size())) > 0;)
    text.append(block.data(), got);
  close(ends[0]);
  if (error != 0) refuse(command[0], error);
  int status = 0;
  waitpid(child, &status, 0);
  return status == 0 || text.size() > most_bytes ? std::optional(text) : std::nullopt;
}

std::filesystem::path own_file(const char* file, const char* built, const char* installed) {
  std::filesystem::path path;
  for (const char* folder : {built, installed}) {
    path = std::filesystem::read_symlink("/proc/self/exe").parent_path() / folder / file;
    if (std::filesystem::exists(path)) return path.lexically_normal();
  }
  throw std::runtime_error(printable(path.lexically_normal().string()) + " is missing");
}

void become(const Command& command) {
  execvp(command[0].c_str(), argv_of(command).data());
  refuse(command[0], errno);
}

}  // namespace spatter
