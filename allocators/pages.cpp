#include "allocators/pages.hpp"

#include <sys/mman.h>

#include <cstdint>
#include <fstream>
#include <new>
#include <sstream>
#include <string>

namespace spatter {
namespace {

// 2 MiB on x86, but 512 MiB on Arm with 64 KiB pages.
std::size_t huge_page_bytes() {
  std::size_t bytes = 0;
  std::ifstream("/sys/kernel/mm/transparent_hugepage/hpage_pmd_size") >> bytes;
  return bytes > 0 ? bytes : std::size_t{2} << 20;
}

}  // namespace

Mapping::Mapping(std::size_t bytes, Pages pages) : pages_(pages) {
  static const std::size_t huge = huge_page_bytes();
  bytes_ = (bytes + huge - 1) / huge * huge;
  region_bytes_ = bytes_ + huge;
  region_ =
      mmap(nullptr, region_bytes_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (region_ == MAP_FAILED) throw std::bad_alloc();  // NOLINT(performance-no-int-to-ptr)
  data_ = static_cast<char*>(region_) +
          (huge - reinterpret_cast<std::uintptr_t>(region_) % huge) % huge;
  // A refusal is no error: huge_fraction() reports what was granted.
  madvise(data_, bytes_, pages == Pages::kHuge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
}

Mapping::~Mapping() { munmap(region_, region_bytes_); }

double Mapping::huge_fraction() const {
  const auto first = reinterpret_cast<std::uintptr_t>(data_);
  std::ifstream smaps("/proc/self/smaps");
  bool inside = false;
  double resident = 0;
  double huge = 0;
  for (std::string line; std::getline(smaps, line);) {
    std::istringstream fields(line);
    std::string key;
    double kib = 0;
    fields >> key >> kib;
    if (const std::size_t dash = key.find('-'); dash != std::string::npos) {
      inside = std::stoull(key, nullptr, 16) < first + bytes_ &&
               std::stoull(key.substr(dash + 1), nullptr, 16) > first;
    }
    if (inside && key == "Rss:") resident += kib;
    if (inside && key == "AnonHugePages:") huge += kib;
  }
  return resident > 0 ? huge / resident : 0;
}

std::shared_ptr<Mapping> PagePool::take(std::size_t bytes, Pages pages) {
  if (kept_ && kept_.use_count() == 1 && kept_->suits(bytes, pages)) return kept_;
  release();
  auto fresh = std::make_shared<Mapping>(bytes, pages);
  if (reuses_) kept_ = fresh;
  return fresh;
}

}  // namespace spatter
