#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

// States of the machine that spoil a measurement. Each function gives a warning that says what to
// do, or nothing. None changes a setting.
namespace spatter {

std::optional<std::string> governor_warning(const std::filesystem::path& root,
                                            const std::vector<int>& cpus);

/// Watches `cpus` for a tenth of a second.
std::optional<std::string> busy_warning(const std::filesystem::path& root,
                                        const std::vector<int>& cpus);

/// A container's CPU quota stalls threads in bursts.
std::optional<std::string> quota_warning(const std::filesystem::path& root, int threads);

}  // namespace spatter
