#include "tracer/log/places.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "text/text.hpp"

namespace spatter::tracer {
namespace {

using Owner = Frame::Owner;
/// A site's frames, and then those of its callers.
using Stack = std::vector<const Frame*>;

bool in_one_function(const Frame& a, const Frame& b) {
  return a.function == b.function && a.file == b.file;
}

std::size_t own_frame_from(const Stack& stack, std::size_t first) {
  while (first < stack.size() && stack[first]->owner == Owner::kLibrary) ++first;
  return first;
}

// A function in the user's own header may hold the loop, or be a helper that the loop calls. It is
// a helper if a site that runs beside this one is in its caller, and outside this call.
bool is_helper(const Frame& callee, const Frame& caller, const std::vector<const Stack*>& beside) {
  if (callee.function.starts_with("operator") && callee.function != "operator()") return true;
  return std::ranges::any_of(beside, [&](const Stack* other) {
    const auto in = [&](const Frame& function) {
      return std::ranges::find_if(*other,
                                  [&](const Frame* f) { return in_one_function(*f, function); });
    };
    return in(caller) != other->end() &&
           (in(callee) > in(caller) || (*in(caller))->line != caller.line);
  });
}

std::size_t place_in(const Stack& stack, const std::vector<const Stack*>& beside) {
  std::size_t own = own_frame_from(stack, 0);
  if (own == stack.size()) return 0;
  while (stack[own]->owner == Owner::kOwnHeader) {
    const std::size_t caller = own_frame_from(stack, own + 1);
    if (caller == stack.size() || !is_helper(*stack[own], *stack[caller], beside)) break;
    own = caller;
  }
  return own;
}

// For each site, those that began with it and ran about as often.
std::vector<std::vector<const Stack*>> neighbours_of(const std::vector<Site>& sites,
                                                     const std::vector<Stack>& stacks) {
  constexpr Word kNear = 64;
  const auto start = [&](std::size_t i) {
    return std::pair(sites[i].logs[0].record.thread, sites[i].logs[0].record.first_time);
  };
  std::vector<std::size_t> order(sites.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, start);
  std::vector<std::vector<const Stack*>> neighbours(sites.size());
  for (auto a = order.begin(); a != order.end(); ++a) {
    const auto limit = std::pair(start(*a).first, start(*a).second + kNear);
    for (auto b = a + 1; b != order.end() && start(*b) < limit; ++b) {
      const auto [fewer, more] = std::minmax(sites[*a].count, sites[*b].count);
      if (more > 4 * fewer) continue;
      neighbours[*a].push_back(&stacks[*b]);
      neighbours[*b].push_back(&stacks[*a]);
    }
  }
  return neighbours;
}

}  // namespace

std::string Place::text() const {
  const std::string name = printable(file.substr(file.rfind('/') + 1));
  return line == 0 ? name : name + ":" + std::to_string(line);
}

std::vector<Origin> origins_of(const Module& module) {
  Chains chains;
  for (const Site& site : module.sites) {
    chains[site.address];
    for (const Word caller : site.callers) chains[caller];
  }
  describe(module.path, chains);
  std::vector<Stack> stacks;
  for (const Site& site : module.sites) {
    Stack& stack = stacks.emplace_back();
    for (const Frame& frame : chains[site.address]) stack.push_back(&frame);
    for (const Word caller : site.callers) {
      for (const Frame& frame : chains[caller]) stack.push_back(&frame);
    }
  }
  const auto neighbours = neighbours_of(module.sites, stacks);

  std::vector<Origin> origins(module.sites.size());
  for (std::size_t i = 0; i < origins.size(); ++i) {
    const Site& site = module.sites[i];
    Origin& origin = origins[i];
    origin.chain = origin.frames = chains[site.address];
    if (origin.chain.empty()) {
      origin.place.file = fmt::format("{}+{:#x}", module.path, site.address);
      continue;
    }
    const std::size_t own = place_in(stacks[i], neighbours[i]);
    for (auto caller = site.callers.begin(); origin.frames.size() <= own; ++caller)
      origin.frames.insert(origin.frames.end(), chains[*caller].begin(), chains[*caller].end());
    const Frame& frame = origin.frames[own];
    origin.place = {frame.file, frame.line, frame.function, frame.is_fortran,
                    own != 0 && origin.chain[0].owner == Owner::kLibrary};
  }
  return origins;
}

}  // namespace spatter::tracer
