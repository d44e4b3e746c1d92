#include "tracer/log/frames.hpp"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "text/text.hpp"

namespace spatter::tracer {
namespace {

namespace fs = std::filesystem;
using Word = std::uint64_t;

bool contains(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }

bool is_among(const fs::path& name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, lower_case(name.native())) != names.end();
}

// A library may be installed anywhere, so a header is the user's own only if it lies near the
// source that includes it, as ../include/app/mesh.hpp does, and in no folder for others' code.
Frame::Owner owner_of(const fs::path& file, const fs::path& source) {
  const std::string_view text = file.native();
  if (file == source) return Frame::Owner::kSource;
  if (text.starts_with("/usr/include/") || text.starts_with("/usr/lib/") ||
      contains(text, "/include/c++/") || contains(text, "/lib/gcc/") ||
      contains(text, "/lib/clang/")) {
    return Frame::Owner::kLibrary;
  }
  if (is_among(file.extension(), {".c", ".cc", ".cpp", ".cxx", ".f", ".f90"}))
    return Frame::Owner::kSource;
  int up = 0, down = 0;
  for (const fs::path& folder : file.lexically_relative(source.parent_path()).parent_path()) {
    if (is_among(folder, {"third_party", "thirdparty", "third-party", "3rdparty", "extern",
                          "external", "vendor", "deps", "_deps", "contrib", "tpl", "tpls"})) {
      return Frame::Owner::kLibrary;
    }
    ++(folder == ".." ? up : down);
  }
  return up <= 2 && down <= 2 ? Frame::Owner::kOwnHeader : Frame::Owner::kLibrary;
}

Dwarf_Word number_of(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  dwarf_formudata(dwarf_attr_integrate(&die, name, &attribute), &number);
  return number;
}

const char* text_of(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  const char* text = dwarf_formstring(dwarf_attr(&die, name, &attribute));
  return text != nullptr ? text : "";
}

// Empty for what has no name in the source: the body of an OpenMP region, or a lambda.
std::string name_of(Dwarf_Die& function) {
  const char* found = dwarf_diename(&function);
  const std::string_view name = found != nullptr ? found : "";
  if (contains(name, "_omp_fn") || contains(name, "omp_outlined") || name.starts_with(".omp") ||
      (name.starts_with("operator()") && dwarf_hasattr_integrate(&function, DW_AT_artificial))) {
    return {};
  }
  return std::string(name.starts_with("operator") ? name : name.substr(0, name.find('<')));
}

// Walks a compilation unit once. libdw's own search needs a table that clang leaves out, and
// misses an OpenMP region, which gcc puts inside a function that does not hold its code.
class Unit {
 public:
  Unit(Dwarf_Die die, Chains& chains) : die_(die), chains_(chains) {}

  void describe() {
    std::vector<Chains::iterator> ours;
    for_each_address(die_, [&](Chains::iterator chain) { ours.push_back(chain); });
    if (ours.empty() || dwarf_getsrcfiles(&die_, &files_, nullptr) != 0) return;
    walk(die_);
    const int language = dwarf_srclang(&die_);
    const fs::path folder = text_of(die_, DW_AT_comp_dir);
    const fs::path source = (folder / text_of(die_, DW_AT_name)).lexically_normal();
    std::map<std::string, Frame> files;
    for (const auto& chain : ours) {
      Dwarf_Line* line = line_at(chain->first);
      const char* file = dwarf_linesrc(line, nullptr, nullptr);
      if (file == nullptr) chain->second.clear();
      if (chain->second.empty()) continue;
      chain->second.back().file = file;
      dwarf_lineno(line, &chain->second.back().line);
      std::ranges::reverse(chain->second);
      for (Frame& frame : chain->second) {
        frame.is_fortran = language == DW_LANG_Fortran77 || language == DW_LANG_Fortran90 ||
                           language == DW_LANG_Fortran95 || language == DW_LANG_Fortran03 ||
                           language == DW_LANG_Fortran08;
        if (frame.function.empty()) frame.function = function_above(frame);
        const auto [known, is_new] = files.try_emplace(frame.file);
        if (is_new && !frame.file.empty()) {
          known->second.file = (folder / frame.file).lexically_normal();
          known->second.owner = owner_of(known->second.file, source);
        }
        frame.file = known->second.file, frame.owner = known->second.owner;
      }
    }
  }

 private:
  // clang gives line 0 to an access that it has merged from two. The code after it uses its value.
  Dwarf_Line* line_at(Word address) {
    for (Word later = address; later < address + 256; ++later) {
      Dwarf_Line* line = dwarf_getsrc_die(&die_, later);
      if (int number = 0; dwarf_lineno(line, &number) == 0 && number != 0) return line;
    }
    return dwarf_getsrc_die(&die_, address);
  }

  template <class Action>
  void for_each_address(Dwarf_Die& die, const Action& action) {
    Dwarf_Addr base = 0, low = 0, high = 0;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(&die, at, &base, &low, &high)) > 0;) {
      if (low <= 1) continue;  // code that the linker dropped
      for (auto chain = chains_.lower_bound(low); chain != chains_.end() && chain->first < high;)
        action(chain++);
    }
  }

  std::string file_of(Dwarf_Die& die, unsigned attribute) const {
    const char* file = dwarf_filesrc(files_, number_of(die, attribute), nullptr, nullptr);
    return file != nullptr ? file : "";
  }

  void walk(Dwarf_Die& parent) {
    Dwarf_Die die;
    for (int end = dwarf_child(&parent, &die); end == 0; end = dwarf_siblingof(&die, &die)) {
      const int tag = dwarf_tag(&die);
      if (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine) enter(die, tag);
      walk(die);
    }
  }

  void enter(Dwarf_Die& function, int tag) {
    if (dwarf_hasattr(&function, DW_AT_declaration)) return;
    const std::string name = name_of(function);
    if (tag == DW_TAG_subprogram && !name.empty() && !name.starts_with("operator()")) {
      starts_.emplace(
          std::pair(file_of(function, DW_AT_decl_file), number_of(function, DW_AT_decl_line)),
          name);
    }
    for_each_address(function, [&](Chains::iterator found) {
      Chain& chain = found->second;
      if (tag == DW_TAG_subprogram) chain.clear();
      if (!chain.empty()) {
        chain.back().file = file_of(function, DW_AT_call_file);
        chain.back().line = static_cast<int>(number_of(function, DW_AT_call_line));
      }
      chain.emplace_back().function = name;
    });
  }

  std::string function_above(const Frame& frame) const {
    const auto after = starts_.upper_bound({frame.file, frame.line});
    if (after == starts_.begin()) return {};
    const auto& [start, name] = *std::prev(after);
    return start.first == frame.file ? name : "";
  }

  Dwarf_Die die_;
  Chains& chains_;
  Dwarf_Files* files_ = nullptr;
  std::map<std::pair<std::string, Dwarf_Word>, std::string> starts_;
};

}  // namespace

void describe(const std::string& path, Chains& chains) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return;
  if (Dwarf* dwarf = dwarf_begin(file, DWARF_C_READ)) {
    Dwarf_Die die;
    for (Dwarf_CU* unit = nullptr;
         dwarf_get_units(dwarf, unit, &unit, nullptr, nullptr, &die, nullptr) == 0;) {
      Unit(die, chains).describe();
    }
    dwarf_end(dwarf);
  }
  close(file);
}

}  // namespace spatter::tracer
