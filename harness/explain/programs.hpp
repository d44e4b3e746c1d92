#pragma once

#include "harness/explain/explainer.hpp"

namespace spatter::explain {

/// Explains the cases, and ends with a summary of each deck. Of a deck that describes a program it
/// takes the costliest entry first, and skips the small ones. `take` gets each case's results as
/// soon as they are known. Throws Interrupted.
void explain_all(const std::vector<Case>& cases, const Tools& tools,
                 const std::function<void(Explained)>& take);

}  // namespace spatter::explain
