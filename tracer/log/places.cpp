#include "tracer/log/places.hpp"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <map>

#include "text/text.hpp"

namespace spatter::tracer {
namespace {

/// By address: the line that holds it, then the lines that this was inlined into.
using Chains = std::map<Word, std::vector<Place>>;

bool contains(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }

bool is_library_header(std::string_view file) {
  return file.starts_with("/usr/include/") || file.starts_with("/usr/lib/") ||
         contains(file, "/include/c++/") || contains(file, "/lib/gcc/") ||
         contains(file, "/lib/clang/");
}

Dwarf_Word number_of(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  dwarf_formudata(dwarf_attr_integrate(&die, name, &attribute), &number);
  return number;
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
    for (const auto& chain : ours) {
      Dwarf_Line* line = line_at(chain->first);
      const char* file = dwarf_linesrc(line, nullptr, nullptr);
      if (file == nullptr || chain->second.empty()) continue;
      chain->second.back().file = file;
      dwarf_lineno(line, &chain->second.back().line);
      std::ranges::reverse(chain->second);
      for (Place& place : chain->second) {
        place.is_fortran = language == DW_LANG_Fortran77 || language == DW_LANG_Fortran90 ||
                           language == DW_LANG_Fortran95 || language == DW_LANG_Fortran03 ||
                           language == DW_LANG_Fortran08;
        if (place.function.empty()) place.function = function_above(place);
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
      std::vector<Place>& chain = found->second;
      if (tag == DW_TAG_subprogram) chain.clear();
      if (!chain.empty()) {
        chain.back().file = file_of(function, DW_AT_call_file);
        chain.back().line = static_cast<int>(number_of(function, DW_AT_call_line));
      }
      chain.emplace_back().function = name;
    });
  }

  std::string function_above(const Place& place) const {
    const auto after = starts_.upper_bound({place.file, place.line});
    if (after == starts_.begin()) return {};
    const auto& [start, name] = *std::prev(after);
    return start.first == place.file ? name : "";
  }

  Dwarf_Die die_;
  Chains& chains_;
  Dwarf_Files* files_ = nullptr;
  std::map<std::pair<std::string, Dwarf_Word>, std::string> starts_;
};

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

Place place_of(const Site& site, const Chains& chains, const std::string& program) {
  std::vector<Place> chain = chains.at(site.address);
  if (chain.empty() || chain[0].file.empty())
    return {fmt::format("{}+{:#x}", program, site.address), 0, {}};
  for (const Word caller : site.callers)
    chain.insert(chain.end(), chains.at(caller).begin(), chains.at(caller).end());
  const auto users = std::ranges::find_if(chain, [](const Place& place) {
    return !place.file.empty() && !is_library_header(place.file);
  });
  if (users == chain.end()) return chain[0];
  users->is_library_call = users != chain.begin();
  return *users;
}

}  // namespace

std::string Place::text() const {
  const std::string name = printable(file.substr(file.rfind('/') + 1));
  return line == 0 ? name : name + ":" + std::to_string(line);
}

std::vector<Place> places_of(const Module& module) {
  Chains chains;
  for (const Site& site : module.sites) {
    chains[site.address];
    for (const Word caller : site.callers) chains[caller];
  }
  describe(module.path, chains);
  std::vector<Place> places;
  places.reserve(module.sites.size());
  for (const Site& site : module.sites) places.push_back(place_of(site, chains, module.path));
  return places;
}

}  // namespace spatter::tracer
