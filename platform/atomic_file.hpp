#pragma once

#include <filesystem>
#include <functional>
#include <ostream>

namespace spatter {

/// Throws std::runtime_error if `path` plainly cannot be written. Leaves the file as it is.
void require_writable(const std::filesystem::path& path);

/// Replaces `path` by what `write` produces, or throws and leaves an earlier file whole.
/// A symbolic link is followed; a pipe or device is written in place.
void write_atomically(const std::filesystem::path& path,
                      const std::function<void(std::ostream&)>& write);

}  // namespace spatter
