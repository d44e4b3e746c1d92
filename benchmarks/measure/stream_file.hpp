#pragma once

#include <string>

namespace spatter {

/// Bytes per second from a number of MB/s, or from the Copy line of a file that holds the output of
/// STREAM or BabelStream (plain or CSV). Throws InputError.
double read_stream_baseline(const std::string& number_or_file);

}  // namespace spatter
