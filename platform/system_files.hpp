#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Small files under /proc and /sys.
namespace spatter {

/// "/", or $SPATTER_SYSTEM_ROOT: a tree that stands in for /proc and /sys.
std::filesystem::path system_root();

std::optional<std::string> read_word(const std::filesystem::path& file);
std::optional<std::int64_t> read_number(const std::filesystem::path& file);

/// The number after the word `key`.
std::optional<std::int64_t> read_field(const std::filesystem::path& file, std::string_view key);

/// This process's control groups for `controller` (version 1 or 2) and their ancestors.
std::vector<std::filesystem::path> cgroup_folders(const std::filesystem::path& root,
                                                  std::string_view controller);

}  // namespace spatter
