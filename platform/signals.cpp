#include "platform/signals.hpp"

#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

#include <mutex>
#include <system_error>
#include <thread>

#include "platform/atomic_file.hpp"

namespace spatter {
namespace {

using namespace std::chrono_literals;

constexpr auto kGrace = 1500ms;
constexpr unsigned kSecondsToSave = 5;  // a full pipe may never take the results
// timeout(1) and launchers signal both a process and its group, which is one request. So is
// SIGXCPU, which the kernel repeats for every second of CPU time.
constexpr auto kEcho = 50ms;

StopRequests requests;
sem_t arrived;

std::mutex saving;
std::function<void()> save_first;

[[noreturn]] void end_by(int signal) {
  remove_draft();
  _exit(128 + signal);
}

void on_signal(int signal) {
  const StopRequests::Kind kind = requests.add(signal);
  if (kind == StopRequests::Kind::kFirst) sem_post(&arrived);
  if (kind == StopRequests::Kind::kSecond) end_by(signal);
}

// One pass, a page-faulting allocation or a wait for a dead rank can outlast any patience.
void watch() {
  pthread_setname_np(pthread_self(), "signals");
  while (sem_wait(&arrived) != 0) {
  }
  std::this_thread::sleep_for(kGrace);
  std::signal(SIGALRM, [](int) { end_by(pending_signal()); });
  alarm(kSecondsToSave);
  const std::scoped_lock lock(saving);
  if (save_first) save_first();
  end_by(pending_signal());
}

}  // namespace

StopRequests::Kind StopRequests::add(int signal) {
  if (int none = 0; first_signal_.compare_exchange_strong(none, signal)) {
    first_time_ = Clock::now();
    return Kind::kFirst;
  }
  const bool is_late = Clock::now() - kEcho > first_time_.load();
  return is_late && signal != SIGXCPU ? Kind::kSecond : Kind::kEcho;
}

void catch_signals() {
  static std::once_flag once;
  std::call_once(once, [] {
    sem_init(&arrived, 0, 0);
    try {
      std::thread(watch).detach();
    } catch (const std::system_error&) {
      // Under a tight ulimit, the program stops in its own time.
    }
  });
  struct sigaction action {};
  action.sa_handler = on_signal;
  action.sa_flags = SA_RESTART;
  for (const int signal : kStopSignals) {
    struct sigaction old {};
    sigaction(signal, nullptr, &old);
    const bool is_under_nohup = signal == SIGHUP && old.sa_handler == SIG_IGN;
    if (!is_under_nohup) sigaction(signal, &action, nullptr);
  }
}

int pending_signal() { return requests.first_signal(); }

BeforeForcedExit::BeforeForcedExit(std::function<void()> save) {
  const std::scoped_lock lock(saving);
  save_first = std::move(save);
}

BeforeForcedExit::~BeforeForcedExit() {
  const std::scoped_lock lock(saving);
  save_first = nullptr;
}

}  // namespace spatter
