#pragma once

#include "harness/measure/case_runner.hpp"

namespace spatter {

/// Gives `groups` the results that ended in the file at `path`, if there is one, and `context` its
/// date and warnings. Throws InputError on every rank if it is not a result of this context.
void resume(const std::string& path, Json& context, std::vector<Comparison>& groups);

}  // namespace spatter
