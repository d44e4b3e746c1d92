#include <fcntl.h>
#include <sys/wait.h>

#include <csignal>
#include <cstdio>
#include <sstream>

#include "platform/atomic_file.hpp"
#include "platform/ranks.hpp"
#include "tests/scratch.hpp"

namespace spatter::test {
namespace {

namespace fs = std::filesystem;
using testing::ExitedWithCode;
using testing::HasSubstr;

std::string text_of(const fs::path& file) {
  std::ostringstream text;
  text << std::ifstream(file).rdbuf();
  return text.str();
}

[[noreturn]] void print_around_result(const fs::path& log, int mode, const fs::path& output) {
  dup2(open(log.c_str(), O_WRONLY | mode), STDOUT_FILENO);
  std::fputs("before ", stdout);
  write_atomically(output, [](std::ostream& out) { out << "result "; });
  std::fputs("after", stdout);
  std::fflush(stdout);
  _exit(0);
}

TEST(Output, IsAddedToTheLogThatItNames) {
  const Scratch folder;
  const fs::path log = folder.root() / "log";
  for (const fs::path& name : {fs::path("/dev/stdout"), fs::path("/dev/fd/1"), log}) {
    folder.write("log", "old ");
    EXPECT_EXIT(print_around_result(log, O_APPEND, name), ExitedWithCode(0), "");
    EXPECT_EQ(text_of(log), "old before result after") << name;
  }
  EXPECT_EXIT(print_around_result(log, O_TRUNC, "/dev/stdout"), ExitedWithCode(0), "");
  EXPECT_EQ(text_of(log), "before result after");
}

TEST(Output, MayNotBeAnInputOrAnotherOutput) {
  const Scratch folder;
  const fs::path deck = folder.write("deck", "[]");
  const fs::path fresh = folder.root() / "fresh";
  fs::create_symlink("deck", folder.root() / "link");
  const auto refusal = [&](const std::vector<fs::path>& outputs) {
    return error_of<std::runtime_error>([&] { require_outputs(outputs, {deck}); });
  };
  EXPECT_THAT(refusal({folder.root() / "link"}), HasSubstr("overwrite an input"));
  EXPECT_THAT(refusal({fresh, folder.root() / "." / "fresh"}), HasSubstr("another output"));
  EXPECT_EQ(refusal({fresh, "", "/dev/null", "/dev/null"}), "no error");
}

TEST(Output, ASignalLeavesTheOldFileAndNoOther) {
  const Scratch folder;
  const fs::path file = folder.write("r.json", "old");
  EXPECT_EXIT(write_atomically(file, [](std::ostream&) { std::raise(SIGTERM); }),
              testing::KilledBySignal(SIGTERM), "");
  EXPECT_EQ(text_of(file), "old");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.root()), {}), 1);
}

// Exits with whether a child of Slurm's task, which reads `input`, takes itself for a rank.
[[noreturn]] void ask_below_task(int input) {
  dup2(input, STDIN_FILENO);
  setenv("SLURM_STEP_NUM_TASKS", "4", 1);
  setenv("SLURM_PTY_PORT", "1", 1);
  setenv("SLURM_PROCID", "0", 1);
  setenv("SLURM_TASK_PID", std::to_string(getpid()).c_str(), 1);
  if (fork() == 0) _exit(Ranks::under_launcher() ? 1 : 0);
  int status = 0;
  wait(&status);
  _exit(WEXITSTATUS(status));
}

TEST(Launcher, SlurmsInteractiveShellIsNoneButAnSrunInItIs) {
  const int terminal = posix_openpt(O_RDWR | O_NOCTTY);
  if (terminal < 0 || unlockpt(terminal) != 0) GTEST_SKIP() << "there are no terminals";
  EXPECT_EXIT(ask_below_task(open(ptsname(terminal), O_RDWR | O_NOCTTY)), ExitedWithCode(0), "");
  EXPECT_EXIT(ask_below_task(open("/dev/null", O_RDONLY)), ExitedWithCode(1), "");
  close(terminal);
}

}  // namespace
}  // namespace spatter::test
