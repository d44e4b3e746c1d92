#include "platform/ranks.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <numeric>
#include <stdexcept>

#ifdef SPATTER_HAS_MPI
#include <mpi.h>
#endif

namespace spatter {
namespace {

// Whether this process was started from the shell of `srun -n 4 --pty bash`, which has the
// variables of a task. The tasks of an srun typed in that shell inherit SLURM_PTY_PORT, but read no
// terminal.
bool is_in_slurm_shell() {
  const auto variable = [](const char* name, const char* otherwise) {
    const char* value = std::getenv(name);
    return std::string(value != nullptr ? value : otherwise);
  };
  const std::string task = variable("SLURM_TASK_PID", "none");
  if (variable("SLURM_PTY_PORT", "").empty() || variable("SLURM_PROCID", "0") != "0" ||
      task == std::to_string(getpid()))
    return false;
  std::error_code is_gone;
  const auto input = std::filesystem::read_symlink(fmt::format("/proc/{}/fd/0", task), is_gone);
  return is_gone || input.parent_path() == "/dev/pts";
}

// How many ranks the launcher says that it started; 0 if there is no launcher. SLURM_NTASKS is no
// sign of one, since it is also set in the batch script itself.
int launched_ranks() {
  const bool has_mpirun = std::getenv("OMPI_COMM_WORLD_SIZE") != nullptr ||
                          std::getenv("MPI_LOCALNRANKS") != nullptr ||
                          std::getenv("MV2_COMM_WORLD_SIZE") != nullptr;
  if (!has_mpirun && is_in_slurm_shell()) return 0;
  for (const char* name :
       {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "MV2_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const char* value = std::getenv(name))
      return static_cast<int>(std::strtol(value, nullptr, 10));
  }
  for (const char* name : {"PMIX_RANK", "PMI_RANK", "PALS_RANKID"}) {
    if (std::getenv(name) != nullptr) return -1;  // a launcher that does not say how many
  }
  return 0;
}

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

}  // namespace

bool Ranks::under_launcher() { return launched_ranks() != 0; }

int Ranks::rank_on_node() const {
  return static_cast<int>(std::ranges::find(neighbours_, rank_) - neighbours_.begin());
}

#ifdef SPATTER_HAS_MPI

Ranks::Ranks() : hosts_{host_name()} {
  const int launched = launched_ranks();
  if (launched == 0 || launched == 1) return;
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> version{};
  int length = 0;
  MPI_Get_library_version(version.data(), &length);
  library_ = version.data();
  library_.resize(std::min(library_.size(), library_.find_first_of(",\n")));
  std::ranges::replace(library_, '\t', ' ');
  if (ranks < launched) {
    MPI_Finalize();
    throw std::runtime_error(
        fmt::format("the launcher started {} ranks, but {} finds {}. Use that library's own "
                    "mpirun, or srun --mpi=pmix",
                    launched, library_, ranks));
  }
  started_ = true;
  hosts_.resize(ranks);
  hosts_ = gather(host_name());

  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &node);
  MPI_Comm_size(node, &ranks);
  neighbours_.resize(ranks);
  MPI_Allgather(&rank_, 1, MPI_INT, neighbours_.data(), 1, MPI_INT, node);
  MPI_Comm_free(&node);
}

Ranks::~Ranks() {
  if (started_) MPI_Finalize();
}

void Ranks::wait_for_all() const {
  if (started_) MPI_Barrier(MPI_COMM_WORLD);
}

std::vector<double> Ranks::gather(double value) const {
  std::vector<double> values(size(), value);
  if (started_) MPI_Allgather(&value, 1, MPI_DOUBLE, values.data(), 1, MPI_DOUBLE, MPI_COMM_WORLD);
  return values;
}

std::vector<std::string> Ranks::gather(const std::string& text) const {
  if (!started_) return {text};
  const int length = static_cast<int>(text.size());
  std::vector<int> lengths(size());
  MPI_Allgather(&length, 1, MPI_INT, lengths.data(), 1, MPI_INT, MPI_COMM_WORLD);
  std::vector<int> starts(size());
  std::exclusive_scan(lengths.begin(), lengths.end(), starts.begin(), 0);
  std::string all(starts.back() + lengths.back(), '\0');
  if (!all.empty()) {
    MPI_Allgatherv(text.data(), length, MPI_CHAR, all.data(), lengths.data(), starts.data(),
                   MPI_CHAR, MPI_COMM_WORLD);
  }
  std::vector<std::string> texts(size());
  for (int i = 0; i < size(); ++i) texts[i] = all.substr(starts[i], lengths[i]);
  return texts;
}

void Ranks::abort_others(int exit_code) const {
  if (started_) MPI_Abort(MPI_COMM_WORLD, exit_code);
}

#else

Ranks::Ranks() : hosts_{host_name()} {
  if (const int launched = launched_ranks(); launched > 1) {
    throw std::runtime_error(fmt::format(
        "the launcher started {} ranks, but this build has no MPI. Configure with -DSPATTER_MPI=ON",
        launched));
  }
}

Ranks::~Ranks() = default;
void Ranks::wait_for_all() const {}
std::vector<double> Ranks::gather(double value) const { return {value}; }
std::vector<std::string> Ranks::gather(const std::string& text) const { return {text}; }
void Ranks::abort_others(int /*exit_code*/) const {}

#endif

}  // namespace spatter
