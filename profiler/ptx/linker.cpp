#include "profiler/ptx/linker.hpp"

#include <fmt/format.h>

#include <utility>

namespace spatter::ptx {
namespace {

using Names = std::map<std::string_view, std::string_view>;

void rename(std::string_view& name, const Names& names) {
  if (const auto found = names.find(name); found != names.end()) name = found->second;
}

void rename(std::vector<Operand>& operands, const Names& names) {
  for (Operand& operand : operands) {
    rename(operand.name, names);
    rename(operand.items, names);
  }
}

// New names for what is private to `part` and already taken, as a string literal's $str is.
Names private_names(const Module& part, const std::set<std::string_view>& taken, Module& whole) {
  Names names;
  const auto add = [&](std::string_view name) {
    if (part.external_names.contains(name) || !taken.contains(name)) return;
    // No name in PTX holds a '#'.
    names[name] = whole.new_names.emplace_back(fmt::format("{}#{}", name, whole.new_names.size()));
  };
  for (const auto& [name, variable] : part.variables) add(name);
  for (const auto& [name, function] : part.functions) add(name);
  return names;
}

// Returns what is to be added to the number of a frame of `part`.
std::uint32_t add_frames(const Module& part, Module& whole) {
  std::map<std::uint32_t, std::uint32_t> files;
  for (const auto& [number, path] : part.source_files) {
    files[number] = whole.source_files.size() + 1;
    whole.source_files[files[number]] = path;
  }
  const auto shift = static_cast<std::uint32_t>(whole.frames.size());
  for (const Frame& frame : part.frames) {
    whole.frames.push_back(
        {files[frame.file], frame.line, frame.caller == 0 ? 0 : frame.caller + shift});
  }
  return shift;
}

}  // namespace

Module link(std::vector<Module> modules) {
  if (modules.size() == 1) return std::move(modules[0]);
  Module whole;
  whole.text = modules[0].text;
  whole.file = modules[0].file;
  whole.target = modules[0].target;
  whole.is_debug = modules[0].is_debug;
  whole.wide_addresses = modules[0].wide_addresses;
  std::set<std::string_view> taken;
  for (const Module& part : modules)
    taken.insert(part.external_names.begin(), part.external_names.end());
  for (Module& part : modules) {
    const Names names = private_names(part, taken, whole);
    const std::uint32_t shift = add_frames(part, whole);
    for (auto& [name, variable] : part.variables) {
      taken.insert(name);
      rename(variable.name, names);
      for (Initial& initial : variable.initial) rename(initial.symbol, names);
      whole.declare(std::move(variable));
    }
    for (auto& [name, function] : part.functions) {
      taken.insert(name);
      rename(function.name, names);
      for (Statement& statement : function.body) {
        rename(statement.operands, names);
        if (statement.frame != 0) statement.frame += shift;
      }
      const std::string_view new_name = function.name;
      whole.functions.try_emplace(new_name, std::move(function));  // Weak copies are alike.
    }
  }
  return whole;
}

}  // namespace spatter::ptx
