#pragma once

#include "benchmarks/cases/request.hpp"
#include "kernels/backends.hpp"

namespace spatter {

/// Every case that the request asks for, on every backend, in the order in which they run: each
/// family's cases are together. It reads the user's files, and opens no device. Throws InputError.
std::vector<Case> expand(const Request& request, std::span<const BackendKind> backends, int ranks,
                         std::vector<std::string>& warnings);

}  // namespace spatter
