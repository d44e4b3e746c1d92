#pragma once

#include "harness/cases/request.hpp"

namespace spatter {

/// Every case that the request asks for, on every backend, in the order of a listing: cases of one
/// stem are together. It reads the user's files, and opens no device. Throws InputError.
std::vector<Case> expand(const Request& request, std::span<const BackendKind> backends, int ranks,
                         Remarks& remarks);

/// Divides `cases` by `key`, keeping the order in which each key, and each case, first comes.
std::vector<std::vector<const Case*>> divided(const std::vector<Case>& cases,
                                              std::string (Case::*key)() const);

}  // namespace spatter
