#pragma once

#include <cstddef>
#include <type_traits>

#include "group.hpp"

namespace abc {

/// Lets a standard container join a group: std::vector<double, abc::allocator<double>> v(n, group).
template <class T>
class allocator {
 public:
  using value_type = T;
  using is_always_equal = std::true_type;  // any of them frees what another allocated

  allocator(const abc::group& members) noexcept : group_(members) {}
  template <class U>
  allocator(const allocator<U>& other) noexcept : group_(other.group()) {}

  T* allocate(std::size_t count) {
    return static_cast<T*>(group_.allocate(count, sizeof(T), alignof(T)));
  }
  void deallocate(T* start, std::size_t /*count*/) noexcept { abc::group::deallocate(start); }

  const abc::group& group() const noexcept { return group_; }

 private:
  abc::group group_;
};

template <class T, class U>
bool operator==(const allocator<T>& /*a*/, const allocator<U>& /*b*/) noexcept {
  return true;
}
template <class T, class U>
bool operator!=(const allocator<T>& /*a*/, const allocator<U>& /*b*/) noexcept {
  return false;
}

}  // namespace abc
