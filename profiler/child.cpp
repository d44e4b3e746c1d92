#include "profiler/child.hpp"

#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <sstream>

#include "patterns/text.hpp"
#include "platform/signals.hpp"
#include "profiler/fatbin.hpp"
#include "profiler/run_folder.hpp"
#include "profiler/tool.hpp"

namespace spatter::profiler {
namespace {

namespace fs = std::filesystem;

constexpr const char* kRuntime = "libspatter_cudart.so";
constexpr std::string_view kSoname = SPATTER_CUDART;

// These carry a runtime of their own, or speak to the driver.
constexpr std::pair<std::string_view, const char*> kLibraries[] = {
    {"libcublas", "cuBLAS"},     {"libcufft", "cuFFT"},
    {"libcurand", "cuRAND"},     {"libcusparse", "cuSPARSE"},
    {"libcusolver", "cuSOLVER"}, {"libcudnn", "cuDNN"},
    {"libnpp", "NPP"},           {"libnccl", "NCCL"},
    {"libnvrtc", "NVRTC"},       {"libcuda.so", "the driver API"}};

volatile std::sig_atomic_t child = 0;
StopRequests requests;

// The program gets time to save its profile, until a second signal.
void pass_on(int signal, siginfo_t* info, void* /*context*/) {
  const bool is_second = requests.add(signal) == StopRequests::Kind::kSecond;
  const bool has_it_too = signal == SIGINT && info->si_code == SI_KERNEL;  // From the terminal.
  if (child != 0 && (is_second || !has_it_too)) kill(child, is_second ? SIGKILL : signal);
}

fs::path runtime_folder() {
  if (kSoname.empty()) {
    throw InputError(
        "this build has no CUDA runtime; build it with the CUDA toolkit and libdw-dev");
  }
  const fs::path own = fs::read_symlink("/proc/self/exe").parent_path();
  const fs::path installed = (own / SPATTER_CUDART_FOLDER).lexically_normal();
  for (const fs::path& folder : {own, installed}) {
    if (fs::exists(folder / kRuntime)) return folder;
  }
  throw std::runtime_error(printable((installed / kRuntime).string()) + " is missing");
}

void prepend(const char* variable, std::string value) {
  if (const char* old = std::getenv(variable); old != nullptr && *old != '\0')
    value.append(":").append(old);
  setenv(variable, value.c_str(), 1);
}

std::vector<std::string> libraries_of(const fs::path& program) {
  std::vector<std::string> names;
  try {
    std::istringstream lines(run_tool({"ldd", fs::absolute(program).string()}, 1 << 20));
    for (std::string name, rest; lines >> name && std::getline(lines, rest);) names.push_back(name);
  } catch (const InputError&) {
    // It is linked statically.
  }
  return names;
}

}  // namespace

fs::path find_program(const std::string& name) {
  const auto can_run = [](const fs::path& path) {
    return access(path.c_str(), X_OK) == 0 && !fs::is_directory(path);
  };
  if (name.find('/') != std::string::npos) {
    if (can_run(name)) return name;
    throw InputError(printable(name) + ": " +
                     std::strerror(fs::is_directory(name) ? EISDIR : errno));
  }
  const char* folders = std::getenv("PATH");
  for (const std::string_view folder : split(folders != nullptr ? folders : "", ':')) {
    if (can_run(fs::path(folder) / name)) return fs::path(folder) / name;
  }
  throw InputError(fmt::format("{} is not on PATH{}", in_quotes(name),
                               can_run(name) ? "; write ./" + printable(name) : ""));
}

void require_servable(const fs::path& program) {
  runtime_folder();
  read_file(program, [&](InputFile& file) {
    if (!file.peek(4).starts_with("\177ELF")) return;  // A script.
    bool has_runtime = false;
    for (const std::string& library : libraries_of(program)) {
      for (const auto& [start, name] : kLibraries) {
        if (!library.starts_with(start)) continue;
        throw InputError(fmt::format("it needs {} ({}), which cannot run without a GPU", name,
                                     printable(library)));
      }
      if (!library.starts_with("libcudart.so")) continue;
      has_runtime = true;
      if (library == kSoname) continue;
      throw InputError(fmt::format(
          "it needs {}, and this build stands in for {}; build both with one CUDA toolkit",
          printable(library), kSoname));
    }
    if (!has_runtime && skip_to_fatbin(file)) {
      throw InputError(
          "the CUDA runtime is linked into it statically; add -cudart shared to nvcc's options");
    }
  });
}

Ending run_child(std::vector<std::string> command, const fs::path& folder, bool keeps_stdout) {
  // By name, since LD_PRELOAD cannot hold a path with a space.
  prepend("LD_LIBRARY_PATH", runtime_folder().string());
  prepend("LD_PRELOAD", kRuntime);
  setenv(RunFolder::kVariable, folder.c_str(), 1);
  for (const int signal : kStopSignals) {
    struct sigaction action {};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler == SIG_IGN) continue;  // As under nohup.
    action.sa_sigaction = pass_on;
    action.sa_flags = SA_SIGINFO;
    sigaction(signal, &action, nullptr);
  }
  pid_t started = 0;
  if (const int error = spawn(command, keeps_stdout ? STDERR_FILENO : STDOUT_FILENO, started))
    throw InputError(printable(command[0]) + ": " + std::strerror(error));
  child = started;
  Ending ending;
  while (waitpid(started, &ending.status, 0) < 0 && errno == EINTR) {
  }
  child = 0;
  ending.interrupt = requests.first_signal();
  return ending;
}

}  // namespace spatter::profiler
