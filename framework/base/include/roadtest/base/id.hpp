#pragma once

#include <cstddef>
#include <type_traits>

namespace roadtest {

/// An id is an `enum class` over a dense index, so that one kind cannot be passed for another.
template <class Id>
  requires std::is_enum_v<Id>
constexpr std::size_t index_of(Id id) {
  return static_cast<std::size_t>(id);
}

template <class Id>
  requires std::is_enum_v<Id>
constexpr Id id_at(std::size_t index) {
  return static_cast<Id>(index);
}

}  // namespace roadtest
