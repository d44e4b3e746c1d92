#include "profiler/runtime/signals.hpp"

#include <semaphore.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <thread>

namespace spatter::runtime {
namespace {

// A crash may leave a lock held that the saving needs.
constexpr unsigned kSecondsToSave = 120;

std::atomic<int> arrived = 0;
sem_t wake_saver;
pid_t owner = 0;

bool is_crash(int signal) {
  return signal == SIGSEGV || signal == SIGBUS || signal == SIGABRT || signal == SIGFPE ||
         signal == SIGILL;
}

void handle(int signal) {
  const bool is_first = arrived.exchange(signal) == 0;
  if (getpid() != owner) die_of_signal();  // A fork has no saving thread.
  if (is_first) sem_post(&wake_saver);
  if (!is_crash(signal)) return;
  for (unsigned left = kSecondsToSave; left > 0;) left = sleep(left);
  die_of_signal();
}

}  // namespace

void save_on_signals(std::function<void()> save) {
  owner = getpid();
  sem_init(&wake_saver, 0, 0);
  // The new thread inherits this mask, so that it takes no signal of the program's.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  std::thread([save = std::move(save)] {
    while (sem_wait(&wake_saver) != 0) {
    }
    save();
    die_of_signal();
  }).detach();
  pthread_sigmask(SIG_SETMASK, &before, nullptr);

  static char spare_stack[1 << 16];  // For a crash from deep recursion.
  const stack_t stack = {spare_stack, 0, sizeof spare_stack};
  sigaltstack(&stack, nullptr);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2, SIGPIPE, SIGXCPU, SIGSEGV,
                           SIGBUS, SIGABRT, SIGFPE, SIGILL}) {
    struct sigaction action {};
    if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) continue;
    action.sa_handler = handle;
    action.sa_flags = SA_ONSTACK | SA_RESTART;
    sigaction(signal, &action, nullptr);
  }
}

int pending_signal() { return arrived; }

bool has_crashed() { return arrived != 0 && is_crash(arrived); }

void die_of_signal() {
  const int signal = arrived;
  std::signal(signal, SIG_DFL);
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, signal);
  pthread_sigmask(SIG_UNBLOCK, &set, nullptr);
  std::raise(signal);
  _exit(128 + signal);
}

}  // namespace spatter::runtime
