#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <ostream>
#include <vector>

namespace spatter {

/// Throws std::runtime_error if `path` plainly cannot be written. Leaves the file as it is.
void require_writable(const std::filesystem::path& path);

/// The same for each of a run's outputs, which also may not be one of its inputs, or each other.
/// Empty paths are left out. It is called before anything runs, so it throws InputError.
void require_outputs(const std::vector<std::filesystem::path>& outputs,
                     const std::vector<std::filesystem::path>& inputs);

/// Whether `path` can only be added to: a pipe, a device, an open descriptor such as /dev/stdout,
/// or the log that standard output or error appends to.
bool is_stream(const std::filesystem::path& path);

/// Replaces `path` by what `write` produces, or throws and leaves an earlier file whole.
/// A symbolic link is followed, and a stream is added to. One call at a time.
/// A signal that the program does not handle leaves no temporary file.
void write_atomically(const std::filesystem::path& path,
                      const std::function<void(std::ostream&)>& write);

/// The same for an output that may not be whole: its run failed, was stopped, found nothing or has
/// yet to end. The earlier file is then kept as FILE.previous, unless an earlier such run has put
/// one there. A whole output removes that. Returns FILE.previous if it exists afterwards.
std::optional<std::filesystem::path> write_outcome(const std::filesystem::path& path, bool is_whole,
                                                   const std::function<void(std::ostream&)>& write);

std::filesystem::path previous_of(const std::filesystem::path& path);

/// For a signal handler that ends the process: removes write_atomically()'s temporary file.
void remove_draft() noexcept;

}  // namespace spatter
