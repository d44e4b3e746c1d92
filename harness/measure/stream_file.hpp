#pragma once

#include <string>
#include <vector>

namespace spatter {

/// Bytes per second from a number of MB/s, or from the Copy line of a file that holds the output of
/// STREAM or BabelStream (plain or CSV). Of several runs it takes the best that passed its
/// validation, with a warning. Throws InputError.
double read_stream(const std::string& number_or_file, std::vector<std::string>& warnings);

}  // namespace spatter
