#include "profiler/ptx/block_order.hpp"

#include <algorithm>
#include <limits>
#include <string>

#include "text/input_error.hpp"

namespace spatter::ptx {
namespace {

using Kind = Instruction::Kind;
using Index = std::uint32_t;

constexpr Index kNone = std::numeric_limits<Index>::max();
constexpr int kDeepestLoops = 128;

struct BasicBlock {
  Index begin = 0;
  Index end = 0;
  std::array<Index, 2> successors{kNone, kNone};  // By its branch, and by falling through.
  bool placed = false;
  // For Tarjan's search.
  Index visit = 0;
  Index lowest = 0;
  bool on_stack = false;
};

bool transfers(const Instruction& in) {
  return in.kind == Kind::kBranch || in.kind == Kind::kReturn || in.kind == Kind::kExit;
}

std::vector<BasicBlock> basic_blocks(const std::vector<Instruction>& body) {
  std::vector<Index> block_at(body.size() + 1, kNone);
  block_at[0] = 0;
  for (Index i = 0; i < body.size(); ++i) {
    if (transfers(body[i])) block_at[i + 1] = 0;
    if (body[i].kind == Kind::kBranch) block_at[body[i].jump] = 0;
  }
  std::vector<BasicBlock> blocks;
  for (Index i = 0; i < body.size(); ++i) {
    if (block_at[i] != kNone) {
      block_at[i] = blocks.size();
      blocks.emplace_back().begin = i;
    }
    blocks.back().end = i + 1;
  }
  for (BasicBlock& block : blocks) {
    const Instruction& last = body[block.end - 1];
    if (last.kind == Kind::kBranch) block.successors[0] = block_at[last.jump];
    if (!transfers(last) || last.guard != kZero) block.successors[1] = block_at[block.end];
  }
  return blocks;
}

/// A block, or the end of the loop that it heads.
struct Item {
  Index block;
  bool ends_loop;
};

// Bourdoncle's weak topological order: sort the strongly connected components, and do the same
// inside each once its head is taken out.
class Orderer {
 public:
  explicit Orderer(std::vector<BasicBlock>& blocks) : blocks_(blocks) {}

  std::vector<Item> order() {
    place_from({0, kNone}, 0);
    return items_;
  }

 private:
  // Places the blocks that `roots` reach through blocks not yet visited.
  void place_from(const std::array<Index, 2>& roots, int depth) {
    if (depth > kDeepestLoops) {
      throw InputError("loops nest more than " + std::to_string(kDeepestLoops) + " deep");
    }
    std::vector<std::vector<Index>> components;
    for (const Index root : roots) {
      if (root != kNone && blocks_[root].visit == 0) search(root, components);
    }
    for (auto component = components.rbegin(); component != components.rend(); ++component) {
      const Index head = component->front();
      items_.push_back({head, false});
      const auto& successors = blocks_[head].successors;
      if (component->size() == 1 && successors[0] != head) continue;
      for (std::size_t i = 1; i < component->size(); ++i) blocks_[(*component)[i]].visit = 0;
      place_from(successors, depth + 1);
      items_.push_back({head, true});
    }
  }

  // Tarjan's search, with its own stack: a kernel may have a million blocks in a row.
  void search(Index root, std::vector<std::vector<Index>>& components) {
    struct Frame {
      Index block;
      std::size_t stack_size;
      unsigned next_edge;
    };
    std::vector<Frame> path;
    std::vector<Index> stack;
    const auto visit = [&](Index index) {
      blocks_[index].visit = blocks_[index].lowest = ++visits_;
      blocks_[index].on_stack = true;
      path.push_back({index, stack.size(), 0});
      stack.push_back(index);
    };
    visit(root);
    while (!path.empty()) {
      BasicBlock& block = blocks_[path.back().block];
      if (path.back().next_edge < block.successors.size()) {
        const Index next = block.successors[path.back().next_edge++];
        if (next == kNone) continue;
        if (blocks_[next].visit == 0) {
          visit(next);
        } else if (blocks_[next].on_stack) {
          block.lowest = std::min(block.lowest, blocks_[next].visit);
        }
        continue;
      }
      if (block.lowest == block.visit) {
        components.emplace_back(stack.begin() + path.back().stack_size, stack.end());
        for (const Index member : components.back()) blocks_[member].on_stack = false;
        stack.resize(path.back().stack_size);
      }
      path.pop_back();
      if (path.empty()) break;
      Index& parent = blocks_[path.back().block].lowest;
      parent = std::min(parent, block.lowest);
    }
  }

  std::vector<BasicBlock>& blocks_;
  std::vector<Item> items_;
  Index visits_ = 0;
};

}  // namespace

void append_in_order(const std::vector<Instruction>& body, std::vector<Instruction>& code) {
  std::vector<BasicBlock> blocks = basic_blocks(body);
  const std::vector<Item> items = Orderer(blocks).order();

  std::vector<Index> start(blocks.size());
  std::vector<Index> loop_end(blocks.size());
  std::vector<std::pair<Index, Item>> jumps;
  const auto add_jump = [&](Index from_block) {
    Instruction& jump = code.emplace_back();
    jump.kind = Kind::kBranch;
    jump.counted = false;
    jump.statement = body[blocks[from_block].end - 1].statement;
  };
  // An edge to a block that is already placed goes round a loop, so it goes by that loop's end.
  const auto destination = [&](Index block) { return Item{block, blocks[block].placed}; };
  for (std::size_t i = 0; i < items.size(); ++i) {
    const Index index = items[i].block;
    BasicBlock& block = blocks[index];
    if (items[i].ends_loop) {
      loop_end[index] = code.size();
      add_jump(index);
      code.back().jump = start[index];
      continue;
    }
    block.placed = true;
    start[index] = code.size();
    code.insert(code.end(), body.begin() + block.begin, body.begin() + block.end);
    const auto [taken, next] = block.successors;
    if (taken != kNone) jumps.emplace_back(code.size() - 1, destination(taken));
    if (next != kNone && (i + 1 == items.size() || items[i + 1].block != next)) {
      add_jump(index);
      jumps.emplace_back(code.size() - 1, destination(next));
    }
  }
  for (const auto& [from, to] : jumps)
    code[from].jump = (to.ends_loop ? loop_end : start)[to.block];
}

}  // namespace spatter::ptx
