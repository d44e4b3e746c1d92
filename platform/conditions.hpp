#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

// States of the machine that spoil a measurement. A warning says what to do. Nothing here
// changes a setting.
namespace spatter {

std::optional<std::string> governor_warning(const std::filesystem::path& root,
                                            const std::vector<int>& cpus);

/// Watches `cpus` for a tenth of a second.
std::optional<std::string> busy_warning(const std::filesystem::path& root,
                                        const std::vector<int>& cpus);

/// The first CPU's microcode revision, where Linux gives one.
std::optional<std::string> microcode(const std::filesystem::path& root);

/// Whether Linux puts a program's large arrays on huge pages without madvise().
bool gives_huge_pages_unasked(const std::filesystem::path& root);

/// What Linux says of the Downfall vulnerability, such as "Mitigation: Microcode".
std::optional<std::string> gather_data_sampling(const std::filesystem::path& root);

/// A container's CPU quota stalls threads in bursts.
std::optional<std::string> quota_warning(const std::filesystem::path& root, int threads);

}  // namespace spatter
