#include "platform/system_files.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <fstream>

namespace spatter {

namespace fs = std::filesystem;

fs::path system_root() {
  const char* root = std::getenv("SPATTER_SYSTEM_ROOT");
  return root != nullptr ? root : "/";
}

std::optional<std::string> read_word(const fs::path& file) {
  std::string word;
  return std::ifstream(file) >> word ? std::optional(word) : std::nullopt;
}

std::optional<std::int64_t> read_number(const fs::path& file) {
  std::int64_t number = 0;
  return std::ifstream(file) >> number ? std::optional(number) : std::nullopt;
}

std::optional<std::int64_t> read_field(const fs::path& file, std::string_view key) {
  std::ifstream in(file);
  for (std::string word; in >> word;) {
    if (std::int64_t number = 0; word == key && in >> number) return number;
  }
  return {};
}

std::vector<fs::path> cgroup_folders(const fs::path& root, std::string_view controller) {
  std::vector<fs::path> folders;
  std::ifstream in(root / "proc/self/cgroup");
  for (std::string id, names, group;
       std::getline(in, id, ':') && std::getline(in, names, ':') && std::getline(in, group);) {
    const bool listed =
        fmt::format(",{},", names).find(fmt::format(",{},", controller)) != std::string::npos;
    if (!names.empty() && !listed) continue;
    // In a container the mount's top is the group itself, and the deeper folders do not exist.
    fs::path folder = root / "sys/fs/cgroup" / names;
    folders.push_back(folder);
    for (const fs::path& part : fs::path(group).relative_path()) folders.push_back(folder /= part);
  }
  return folders;
}

}  // namespace spatter
