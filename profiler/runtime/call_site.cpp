#include "profiler/runtime/call_site.hpp"

#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <execinfo.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <vector>

#include "profiler/counts/places.hpp"

namespace spatter::runtime {
namespace {

using profiler::SourcePlace;

// Only what a file itself holds: the standard search may ask a debuginfod server.
const Dwfl_Callbacks kCallbacks = {dwfl_linux_proc_find_elf, [](auto...) { return -1; }, nullptr,
                                   nullptr};

const void* library_at(const void* address) {
  Dl_info info{};
  return dladdr(address, &info) != 0 ? info.dli_fbase : nullptr;
}

Dwarf_Word number_of(Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;
  dwarf_formudata(dwarf_attr(&entry, name, &attribute), &value);
  return value;
}

// The calls that were inlined at `address`, outermost first.
void add_inlined_calls(Dwarf_Die parent, Dwarf_Addr address, Dwarf_Files* files,
                       std::vector<SourcePlace>& calls) {
  Dwarf_Die entry;
  for (int end = dwarf_child(&parent, &entry); end == 0; end = dwarf_siblingof(&entry, &entry)) {
    const int tag = dwarf_tag(&entry);
    if (tag != DW_TAG_namespace && dwarf_haspc(&entry, address) != 1) continue;
    const char* file = dwarf_filesrc(files, number_of(entry, DW_AT_call_file), nullptr, nullptr);
    if (tag == DW_TAG_inlined_subroutine && file != nullptr)
      calls.push_back({file, static_cast<std::uint32_t>(number_of(entry, DW_AT_call_line))});
    add_inlined_calls(entry, address, files, calls);
  }
}

}  // namespace

SourcePlace CallSites::resolve(std::uintptr_t address) {
  if (process_ == nullptr) process_ = dwfl_begin(&kCallbacks);
  if (dwfl_addrmodule(process_, address) == nullptr) {  // It was loaded since the last look.
    dwfl_report_begin(process_);
    dwfl_linux_proc_report(process_, getpid());
    dwfl_report_end(process_, nullptr, nullptr);
  }
  std::vector<SourcePlace> frames;
  Dwarf_Addr bias = 0;
  Dwarf_Files* files = nullptr;
  Dwarf_Die* unit = dwfl_addrdie(process_, address, &bias);
  if (unit == nullptr || dwarf_getsrcfiles(unit, &files, nullptr) != 0) return {};
  add_inlined_calls(*unit, address - bias, files, frames);
  int line = 0;
  if (const char* file = dwfl_lineinfo(dwfl_getsrc(process_, address), nullptr, &line, nullptr,
                                       nullptr, nullptr)) {
    frames.push_back({file, static_cast<std::uint32_t>(line)});
  }
  std::erase_if(frames, [](const SourcePlace& frame) { return profiler::is_library(frame.file); });
  return frames.empty() ? SourcePlace{} : frames.back();
}

SourcePlace CallSites::caller() {
  std::array<void*, 64> stack{};
  const int depth = backtrace(stack.data(), stack.size());
  for (int i = 0; i < depth; ++i) {
    // A return address may belong to the next line.
    const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(stack[i]) - 1;
    const auto [entry, is_new] = known_.try_emplace(address);
    if (is_new && library_at(stack[i]) != library_at(&kCallbacks)) entry->second = resolve(address);
    if (entry->second.line != 0) return entry->second;
  }
  return {};
}

}  // namespace spatter::runtime
