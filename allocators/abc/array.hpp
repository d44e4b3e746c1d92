#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <new>
#include <numeric>
#include <type_traits>
#include <utility>

#include "group.hpp"

namespace abc {

enum class padding {
  none,
  leading,  ///< lengthen rows and planes, so that a walk across them visits every bank
};

/// A fixed-size array of one to four dimensions that starts in its group's next bank. The last
/// index is contiguous, as in C. Elements are value-initialised; indices are not checked.
template <class T>
class array {
 public:
  using value_type = T;
  using size_type = std::size_t;
  using iterator = T*;
  using const_iterator = const T*;

  array() noexcept = default;
  array(size_type n, group& members) : array({n}, members, padding::none) {}
  array(size_type ni, size_type nj, group& members, padding pad = padding::none)
      : array({ni, nj}, members, pad) {}
  array(size_type ni, size_type nj, size_type nk, group& members, padding pad = padding::none)
      : array({ni, nj, nk}, members, pad) {}
  array(size_type ni, size_type nj, size_type nk, size_type nl, group& members,
        padding pad = padding::none)
      : array({ni, nj, nk, nl}, members, pad) {}

  array(const array&) = delete;
  array(array&& other) noexcept { swap(other); }
  array& operator=(array other) noexcept {
    swap(other);
    return *this;
  }
  ~array() {
    std::destroy_n(data_, size());
    group::deallocate(data_);
  }

  void swap(array& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(shape_, other.shape_);
  }

  /// One index counts through the whole storage; several must be as many as rank().
  template <class... Indices>
  T& operator()(Indices... indices) noexcept {
    return data_[offset<0>(indices...)];
  }
  template <class... Indices>
  const T& operator()(Indices... indices) const noexcept {
    return data_[offset<0>(indices...)];
  }
  T& operator[](size_type i) noexcept { return data_[i]; }
  const T& operator[](size_type i) const noexcept { return data_[i]; }

  size_type rank() const noexcept { return shape_.rank; }
  size_type extent(size_type dimension) const { return shape_.extents.at(dimension); }
  /// Elements between neighbours along `dimension`.
  size_type stride(size_type dimension) const {
    return static_cast<size_type>(shape_.strides.at(dimension));
  }

  /// The storage, which includes the padding of padding::leading.
  size_type size() const noexcept { return static_cast<size_type>(shape_.size); }
  bool empty() const noexcept { return size() == 0; }
  T* data() noexcept { return data_; }
  const T* data() const noexcept { return data_; }
  iterator begin() noexcept { return data_; }
  iterator end() noexcept { return data_ + size(); }
  const_iterator begin() const noexcept { return data_; }
  const_iterator end() const noexcept { return data_ + size(); }

 private:
  static constexpr size_type kMostDimensions = 4;

  // A type of its own cannot alias the elements, so loops over integer arrays vectorise too.
  enum class count : std::ptrdiff_t {};

  struct shape {
    size_type rank = 0;
    count size{};
    std::array<size_type, kMostDimensions> extents{};
    std::array<count, kMostDimensions> strides{};
  };

  array(std::initializer_list<size_type> extents, group& members, padding pad)
      : shape_(shape_of(extents, members.geometry(), pad)) {
    std::unique_ptr<void, void (*)(void*)> room(members.allocate(size(), sizeof(T), alignof(T)),
                                                group::deallocate);
    std::uninitialized_value_construct_n(static_cast<T*>(room.get()), size());
    data_ = static_cast<T*>(room.release());
  }

  static shape shape_of(std::initializer_list<size_type> extents, const geometry& banks,
                        padding pad) {
    constexpr size_type kMostElements = PTRDIFF_MAX / 2 / sizeof(T);
    shape result;
    result.rank = extents.size();
    size_type elements = 1;
    for (size_type d = result.rank; d-- > 0;) {
      const size_type extent = extents.begin()[d];
      if (pad == padding::leading && d + 1 < result.rank && extent > 1)
        elements = spread(elements, banks);
      result.extents[d] = extent;
      result.strides[d] = static_cast<count>(elements);
      if (elements > 0 && extent > kMostElements / elements) throw std::bad_array_new_length();
      elements *= extent;
    }
    result.size = static_cast<count>(elements);
    return result;
  }

  // A pitch that shares a factor larger than a cell with the period keeps to some of the banks.
  static size_type spread(size_type pitch, const geometry& banks) {
    const size_type step = banks.cell_bytes() / std::gcd(banks.cell_bytes(), sizeof(T));
    const size_type least_factor = std::gcd(step * sizeof(T), banks.period());
    while (pitch > 0 && std::gcd(pitch * sizeof(T), banks.period()) > least_factor) {
      pitch += step - pitch % step;
    }
    return pitch;
  }

  template <size_type Dimension, class First, class... Rest>
  std::ptrdiff_t offset(First first, Rest... rest) const noexcept {
    static_assert(std::is_integral_v<First> || std::is_enum_v<First>, "indices are integers");
    static_assert(Dimension < kMostDimensions, "an array has at most four dimensions");
    if constexpr (sizeof...(Rest) == 0) {
      return static_cast<std::ptrdiff_t>(first);
    } else {
      return static_cast<std::ptrdiff_t>(first) *
                 static_cast<std::ptrdiff_t>(shape_.strides[Dimension]) +
             offset<Dimension + 1>(rest...);
    }
  }

  T* data_ = nullptr;
  shape shape_;
};

}  // namespace abc
