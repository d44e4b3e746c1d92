#include "profiler/ptx/memory.hpp"

#include <algorithm>
#include <utility>

#include "text/text.hpp"

namespace spatter::ptx {

Buffer::Buffer(std::size_t number, std::string name, Origin origin,
               std::optional<std::uint64_t> size, MemoryBudget& budget)
    : number_(number),
      name_(std::move(name)),
      size_(size),
      charge_(budget, 2 * sizeof(Buffer)),
      pages_(budget) {
  blank_.origins.fill(origin);
}

void Buffer::give(std::vector<std::uint8_t> contents) {
  charge_.add(contents.size());
  given_ = std::move(contents);
  lend(given_);
}

void Buffer::give_zeros(std::size_t size) {
  charge_.add(size);
  zeros_ = Zeros(size);
  lend(zeros_.bytes());
}

void Buffer::lend(std::span<std::uint8_t> contents) {
  charge_.add(contents.size());
  has_contents_ = true;
  size_ = contents.size();
  static_assert(kKnown == 0);
  origins_ = Zeros(contents.size());
  contents_ = contents;
}

Extent Buffer::extent(std::uint64_t address, bool writing) {
  if (has_contents_) {
    return {this->address(), contents_.size(), contents_.data(), origins_.bytes().data()};
  }
  const std::uint64_t begin = address / kPageBytes * kPageBytes;
  std::uint64_t size = kPageBytes;
  if (size_) {
    if (address - this->address() >= *size_) return {};
    size = std::min(size, this->address() + *size_ - begin);
  }
  const auto index = static_cast<std::int64_t>(address / kPageBytes);
  Page* page = writing ? &pages_.obtain(index, blank_) : pages_.find(index);
  if (page == nullptr) page = &blank_;
  return {begin, size, page->bytes.data(), page->origins.data()};
}

Buffer& Memory::add(const std::string& name, std::optional<std::uint64_t> size) {
  if (buffers_.size() >= buffer_number(~std::uint64_t{0})) {
    throw Fault(Fault::Kind::kMemoryBudget, "there are no addresses left for another buffer");
  }
  const Origin origin = origins_.contents("the contents of " + in_quotes(name));
  return *buffers_.emplace_back(
      std::make_unique<Buffer>(buffers_.size(), name, origin, size, budget_));
}

Buffer& Memory::add(const std::string& name, std::vector<std::uint8_t> contents) {
  Buffer& buffer = add(name);
  buffer.give(std::move(contents));
  return buffer;
}

void Memory::map(Buffer& buffer) {
  mapped_[reinterpret_cast<std::uintptr_t>(buffer.contents().data())] = &buffer;
}

void Memory::remove(Buffer& buffer) {
  mapped_.erase(reinterpret_cast<std::uintptr_t>(buffer.contents().data()));
  buffers_[buffer.number()].reset();
}

std::uint64_t Memory::translate(std::uint64_t address) const {
  const auto below = mapped_.lower_bound(address);
  if (below == mapped_.end()) return address;
  const std::uint64_t offset = address - below->first;
  return offset < below->second->contents().size() ? below->second->address() + offset : address;
}

}  // namespace spatter::ptx
