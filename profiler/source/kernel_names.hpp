#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "profiler/ptx/syntax.hpp"

namespace spatter::profiler {

/// "void scale<float>(float*, int)"; a name that is not mangled is left as it is.
std::string demangled(std::string_view symbol);

/// "scale<float>"
std::string short_name(std::string_view symbol);

/// `name` if it fits in 80 columns; otherwise without its namespaces and its deepest template
/// arguments.
std::string abridged(std::string_view name);

/// The short name, abridged.
std::string label_of(std::string_view symbol);

/// The C++ types of the kernel's parameters; empty strings if its name does not tell.
std::vector<std::string> parameter_types(const ptx::Function& kernel);

struct Kernel {
  const ptx::Module* module;
  const ptx::Function* function;
};

/// In order. Of one that was compiled for several architectures, the newest.
std::vector<Kernel> kernels_of(const std::vector<ptx::Module>& modules);

/// Whether `text` is a kernel's number, from 1, rather than a name.
bool is_kernel_number(std::string_view text);

/// Whether `part` is part of the kernel's name, as the compiler or as a report spells it.
bool name_holds(std::string_view symbol, std::string_view part);

/// The kernel of that number or name, or else the only one whose name holds it. Throws InputError.
Kernel find_kernel(const std::vector<Kernel>& kernels, std::string_view name);

}  // namespace spatter::profiler
