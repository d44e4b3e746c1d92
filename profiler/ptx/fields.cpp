#include "profiler/ptx/fields.hpp"

#include <map>
#include <optional>
#include <tuple>

namespace spatter::ptx {
namespace {

using Flow = Instruction::Flow;

using Edges = std::vector<std::vector<std::size_t>>;

std::vector<bool> reached(std::vector<std::size_t> from, const Edges& edges) {
  std::vector<bool> result(edges.size());
  while (!from.empty()) {
    const std::size_t node = from.back();
    from.pop_back();
    if (result[node]) continue;
    result[node] = true;
    from.insert(from.end(), edges[node].begin(), edges[node].end());
  }
  return result;
}

/// A register that nothing simpler stands for, plus a constant.
struct Term {
  Slot root;
  std::uint64_t offset;
};

// Values are nodes: first the slots, then the cells of memory whose address is a Term. The order
// of instructions is ignored, which loses little, since compilers seldom write a register twice.
class FlowGraph {
 public:
  explicit FlowGraph(const Program& program)
      : definitions_(program.slot_count), sources_(program.slot_count) {
    for (const auto& [slot, value] : program.literals) literals_[slot] = value;
    literals_[kZero] = 0;
    for (const Parameter& parameter : program.parameters) literals_.erase(parameter.slot);
    for (const Instruction& in : program.code) {
      for (unsigned i = 0; i < in.target_count; ++i) {
        auto& definition = definitions_[in.targets[i]];
        definition = definition ? nullptr : &in;
      }
    }
    for (const Instruction& in : program.code) add(in);
    link_additions();
    is_pointer_ = reached(roots_, sources_);
  }

  Term term(Slot slot, std::uint64_t offset) const {
    for (int depth = 0; depth < kLongestChain; ++depth) {
      if (const auto value = literal(slot)) return {kZero, offset + *value};
      const Instruction* in = definitions_[slot].value_or(nullptr);
      const auto addend =
          in != nullptr && in->flow == Flow::kAdd ? literal(in->sources[1]) : std::nullopt;
      if (in == nullptr || (in->flow != Flow::kMove && !addend)) break;
      offset += addend.value_or(0);
      slot = in->sources[0];
    }
    return {slot, offset};
  }

  bool is_pointer(Slot slot) const { return is_pointer_[slot]; }

 private:
  static constexpr int kLongestChain = 32;

  std::optional<std::uint64_t> literal(Slot slot) const {
    const auto found = literals_.find(slot);
    return found == literals_.end() ? std::nullopt : std::optional(found->second);
  }

  std::size_t cell(const Instruction& in, unsigned base, std::uint64_t offset) {
    const Term address = term(in.sources[base], offset);
    const Space space =
        address.root == kZero && in.space == Space::kShared ? Space::kShared : Space::kLocal;
    const auto [entry, is_new] =
        cells_.try_emplace({space, address.root, address.offset}, sources_.size());
    if (is_new) sources_.emplace_back();
    return entry->second;
  }

  // Whether the slot plainly holds an address: one that cvta made, plus something.
  bool is_address(Slot slot) const {
    for (int depth = 0; depth < kLongestChain; ++depth) {
      const Instruction* in = definitions_[slot].value_or(nullptr);
      if (in == nullptr) return false;
      if (in->flow != Flow::kAdd && in->flow != Flow::kMove) return in->flow == Flow::kToGlobal;
      slot = in->sources[0];
    }
    return false;
  }

  void link(std::size_t target, std::size_t source) { sources_[target].push_back(source); }

  void add(const Instruction& in) {
    const bool wide = in.type.bytes == 8;
    switch (in.flow) {
      case Flow::kNone:
        return;
      case Flow::kToGlobal:
        return roots_.push_back(in.sources[0]);
      case Flow::kMove:
        return link(in.targets[0], in.sources[0]);
      case Flow::kMultiplyAdd:
        return link(in.targets[0], in.sources[2]);
      case Flow::kAdd:
        return additions_.push_back(&in);
      case Flow::kSelect:
        link(in.targets[0], in.sources[0]);
        return link(in.targets[0], in.sources[1]);
      case Flow::kCopy:
        for (std::uint64_t at = 0; at + 8 <= in.mode && at < 8 * kLongestChain; at += 8) {
          link(cell(in, 1, at), cell(in, 0, at));
        }
        return;
      case Flow::kLoad:
        for (unsigned i = 0; wide && i < in.target_count; ++i) {
          link(in.targets[i], cell(in, 0, in.offset + 8 * i));
          if (in.space == Space::kParameter) parameters_.push_back(in.targets[i]);
        }
        break;
      case Flow::kStore:
        for (unsigned i = 1; wide && i < in.source_count; ++i)
          link(cell(in, 0, in.offset + 8 * (i - 1)), in.sources[i]);
        break;
      case Flow::kUpdate:
        break;
    }
    if (in.space == Space::kGlobal || in.space == Space::kGeneric) roots_.push_back(in.sources[0]);
  }

  // Only one side of a sum is the pointer: the one from cvta, or else the first that can be
  // traced to a parameter with no multiplication on the way.
  void link_additions() {
    Edges uses(sources_.size());
    for (std::size_t node = 0; node < sources_.size(); ++node) {
      for (const std::size_t source : sources_[node]) uses[source].push_back(node);
    }
    for (const Instruction* in : additions_) {
      uses[in->sources[0]].push_back(in->targets[0]);
      uses[in->sources[1]].push_back(in->targets[0]);
    }
    const std::vector<bool> from_parameter = reached(parameters_, uses);
    for (const Instruction* in : additions_) {
      const bool second = is_address(in->sources[1]) ||
                          (!from_parameter[in->sources[0]] && from_parameter[in->sources[1]]);
      link(in->targets[0], in->sources[second ? 1 : 0]);
    }
  }

  std::map<Slot, std::uint64_t> literals_;
  std::vector<std::optional<const Instruction*>> definitions_;  // Null where there are several.
  std::map<std::tuple<Space, Slot, std::uint64_t>, std::size_t> cells_;
  Edges sources_;
  std::vector<const Instruction*> additions_;
  std::vector<std::size_t> parameters_;
  std::vector<std::size_t> roots_;
  std::vector<bool> is_pointer_;
};

}  // namespace

std::vector<std::vector<Field>> parameter_fields(const Program& program) {
  const FlowGraph graph(program);
  std::map<Slot, std::map<std::uint64_t, Field>> loaded;
  for (const Instruction& in : program.code) {
    if (in.flow != Flow::kLoad) continue;
    const Term address = graph.term(in.sources[0], in.offset);
    for (unsigned i = 0; i < in.target_count; ++i) {
      const std::uint64_t offset = address.offset + i * in.type.bytes;
      Field& field = loaded[address.root][offset];
      if (in.type.bytes > field.type.bytes) field = {offset, in.type};
      field.is_pointer |= in.type.bytes == 8 && graph.is_pointer(in.targets[i]);
    }
  }
  std::vector<std::vector<Field>> result;
  for (const Parameter& parameter : program.parameters) {
    const Variable& declared = *parameter.declaration;
    std::vector<Field>& fields = result.emplace_back();
    if (!declared.is_aggregate) {
      const bool is_pointer = declared.is_pointer || loaded[parameter.slot][0].is_pointer;
      fields.push_back({0, declared.type, is_pointer && declared.bytes == 8});
      continue;
    }
    for (const auto& [offset, field] : loaded[parameter.slot]) {
      if (offset < declared.bytes && offset + field.type.bytes <= declared.bytes)
        fields.push_back(field);
    }
  }
  return result;
}

}  // namespace spatter::ptx
