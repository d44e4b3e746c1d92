#include "profiler/program/child.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <sstream>

#include "platform/signals.hpp"
#include "profiler/output/run_folder.hpp"
#include "profiler/source/fatbin.hpp"
#include "text/text.hpp"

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

fs::path runtime_folder() {
  if (kSoname.empty()) {
    throw InputError(
        "this build has no CUDA runtime; build it with the CUDA toolkit and libdw-dev");
  }
  return own_file(kRuntime, ".", SPATTER_CUDART_FOLDER).parent_path();
}

void prepend(const char* variable, std::string value) {
  if (const char* old = std::getenv(variable); old != nullptr && *old != '\0')
    value.append(":").append(old);
  setenv(variable, value.c_str(), 1);
}

// None if it is linked statically.
std::vector<std::string> libraries_of(const fs::path& program) {
  std::vector<std::string> names;
  std::istringstream lines(output_of({"ldd", fs::absolute(program).string()}).value_or(""));
  for (std::string name, rest; lines >> name && std::getline(lines, rest);) names.push_back(name);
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

void require_shared_cudart(const fs::path& program) {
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

Ending run_child(const std::vector<std::string>& command, const fs::path& folder,
                 bool keeps_stdout) {
  // By name, since LD_PRELOAD cannot hold a path with a space.
  prepend("LD_LIBRARY_PATH", runtime_folder().string());
  prepend("LD_PRELOAD", kRuntime);
  setenv(RunFolder::kVariable, folder.c_str(), 1);
  // The program gets time to save its profile, until a second signal.
  const Ending ending =
      run_to_end(command, {.prints_to_stderr = keeps_stdout, .dies_at_second_signal = true});
  for (const int signal : kStopSignals) std::signal(signal, SIG_IGN);  // The files come next.
  return ending;
}

}  // namespace spatter::profiler
