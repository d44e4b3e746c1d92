#pragma once

#include <map>
#include <string>

#include "profiler/counts/profile.hpp"

struct Dwfl;

namespace spatter::runtime {

/// Where in the running program a call of the runtime comes from.
class CallSites {
 public:
  /// The innermost line on the stack that is not a library's; none if the program lacks -g.
  profiler::SourcePlace caller();

 private:
  profiler::SourcePlace resolve(std::uintptr_t address);

  Dwfl* process_ = nullptr;
  std::map<std::uintptr_t, profiler::SourcePlace> known_;
};

}  // namespace spatter::runtime
