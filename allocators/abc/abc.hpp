#pragma once

// abc: arrays that do not collide in banks. After Ebata, Egawa, Isobe, Takaki and Takizawa,
// "Automatically Avoiding Memory Access Conflicts on SX-Aurora TSUBASA", iWAPT 2020.

#include "allocator.hpp"  // IWYU pragma: export
#include "array.hpp"      // IWYU pragma: export
#include "geometry.hpp"   // IWYU pragma: export
#include "group.hpp"      // IWYU pragma: export
