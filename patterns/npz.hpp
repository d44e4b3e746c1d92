#pragma once

#include <cstdint>
#include <string_view>

// What the readers and the writer of archives agree on.
namespace spatter {

inline constexpr std::int64_t kMostMembers = 10'000;

/// The JSON of a deck in an .npz. A list's key may name an array beside it.
inline constexpr std::string_view kDeckMember = "deck.json";

}  // namespace spatter
