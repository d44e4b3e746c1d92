#include <gtest/gtest.h>

#include <abc/abc.hpp>
#include <algorithm>
#include <random>
#include <set>
#include <span>
#include <string>

#include "allocators/layout.hpp"

namespace {

struct Extent {
  std::uintptr_t begin;
  std::uintptr_t end;
};

void expect_apart(std::vector<Extent> extents) {
  std::ranges::sort(extents, {}, &Extent::begin);
  for (std::size_t i = 1; i < extents.size(); ++i) EXPECT_LE(extents[i - 1].end, extents[i].begin);
}

TEST(Abc, GivesThePapersBanks) {
  std::vector<std::size_t> banks;
  for (std::size_t i = 1; i <= 9; ++i) banks.push_back(abc::geometry::sx_aurora().assigned_bank(i));
  EXPECT_EQ(banks, (std::vector<std::size_t>{0, 768, 384, 1152, 192, 576, 960, 1344, 96}));
}

TEST(Abc, SharesBanksEvenlyOnceTheyRunOut) {
  std::multiset<std::size_t> banks;
  for (std::size_t i = 1; i <= 128; ++i) banks.insert(abc::geometry(64, 64).assigned_bank(i));
  for (std::size_t bank = 0; bank < 64; ++bank) EXPECT_EQ(banks.count(bank), 2U);
}

TEST(Abc, MeasuresThePapersDistance) {
  abc::group group(abc::geometry::sx_aurora());
  const abc::array<double> a(10, group), b(10, group), c(10, group);
  EXPECT_EQ(group.geometry().distance(b.data(), a.data()), 768U);
  EXPECT_EQ(group.geometry().distance(a.data(), c.data()), 1536U - 384);
}

struct alignas(32) Wide {
  char bytes[96];
};

template <class T>
class AbcOf : public testing::Test {};
using Types = testing::Types<char, double, std::array<char, 3>, Wide, std::string>;
TYPED_TEST_SUITE(AbcOf, Types, );

TYPED_TEST(AbcOf, EachArrayStartsInItsBankAlignedAndApart) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 100; ++round) {
    const abc::geometry geometry(1 + random() % 2000, std::size_t{32} << random() % 4);
    abc::group group(geometry);
    std::vector<abc::array<TypeParam>> arrays;
    std::vector<Extent> extents;
    for (std::size_t ordinal = 1, last = 1 + random() % 40; ordinal <= last; ++ordinal) {
      const auto& array = arrays.emplace_back(random() % 300, group);
      const auto address = reinterpret_cast<std::uintptr_t>(array.data());
      ASSERT_EQ(geometry.bank_of(array.data()), geometry.assigned_bank(ordinal));
      ASSERT_EQ(address % alignof(TypeParam), 0U);
      extents.push_back({address, address + array.size() * sizeof(TypeParam)});
    }
    expect_apart(extents);
  }
}

TEST(Abc, AlignmentWinsOverASmallerCell) {
  abc::group group(abc::geometry(7, 8));
  for (int i = 0; i < 9; ++i)
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(abc::array<Wide>(1, group).data()) % alignof(Wide),
              0U);
}

TEST(Abc, ArraysMoveOutliveTheirGroupAndAreSpans) {
  abc::array<std::string> kept;
  {
    abc::group group;
    abc::array<std::string> names(2, group);
    names(1) = std::string(100, 'x');
    kept = std::move(names);
  }
  const std::span<std::string> view = kept;
  EXPECT_EQ(view.size(), 2U);
  EXPECT_EQ(view[0], "");
  EXPECT_EQ(view[1].size(), 100U);
}

struct Fragile {
  static inline int alive = 0;
  Fragile() {
    if (alive == 3) throw std::runtime_error("the fourth");
    ++alive;
  }
  ~Fragile() { --alive; }
};

TEST(Abc, AFailedConstructionLeavesNothing) {
  abc::group group;
  EXPECT_THROW(abc::array<Fragile>(5, group), std::runtime_error);
  EXPECT_EQ(Fragile::alive, 0);
}

TEST(Abc, RefusesSizesThatOverflowAndBadGeometries) {
  abc::group group;
  EXPECT_THROW(abc::array<double>(SIZE_MAX / 4, group), std::bad_array_new_length);
  EXPECT_THROW(abc::array<char>(std::size_t{1} << 32, std::size_t{1} << 32, group),
               std::bad_array_new_length);
  EXPECT_THROW(abc::allocator<double>(group).allocate(SIZE_MAX / 8), std::bad_array_new_length);
  EXPECT_THROW(abc::geometry(0, 64), std::invalid_argument);
  EXPECT_THROW(abc::geometry(64, 48), std::invalid_argument);
}

TEST(Abc, IndexesLikeC) {
  abc::group group;
  abc::array<int> a(2, 3, 4, group);
  EXPECT_EQ(&a(1, 2, 3), &a[23]);
  EXPECT_EQ(a.rank(), 3U);
  EXPECT_EQ(a.extent(1), 3U);
}

TEST(Abc, PaddedRowsAndPlanesVisitEveryBank) {
  abc::group group(abc::geometry(64, 64));
  const abc::array<double> plain(64, 64, 512, group);
  const abc::array<double> padded(64, 64, 512, group, abc::padding::leading);
  const auto banks = [&](const abc::array<double>& a, int di, int dj) {
    std::set<std::size_t> seen;
    for (int k = 0; k < 64; ++k) seen.insert(group.geometry().bank_of(&a(k * di, k * dj, 0)));
    return seen.size();
  };
  EXPECT_EQ(banks(plain, 0, 1), 1U);
  EXPECT_EQ(banks(padded, 0, 1), 64U);
  EXPECT_EQ(banks(padded, 1, 0), 64U);
  EXPECT_EQ(padded.stride(1), 520U);
}

TEST(Abc, VectorsJoinAGroup) {
  abc::group group(abc::geometry(64, 64));
  const std::vector<double, abc::allocator<double>> a(100, group), b(100, 1.0, group);
  EXPECT_EQ(group.geometry().distance(b.data(), a.data()), 32U);
  EXPECT_EQ(group.size(), 2U);
}

TEST(Layout, PlacesArraysByEachRuleWithRoomForGuards) {
  using namespace spatter;
  std::mt19937_64 random(2);
  for (int round = 0; round < 100; ++round) {
    const abc::geometry banks{1 + random() % 1600, std::size_t{64} << random() % 3};
    std::vector<Placement> placements;
    for (const Allocator& allocator : all_allocators())
      placements.push_back({&allocator, banks, 3});
    std::vector<ArraySpec> specs(1 + random() % 5);
    for (ArraySpec& spec : specs) {
      spec = {static_cast<std::int64_t>(1 + random() % 5000), 4 << random() % 2,
              static_cast<ArraySpec::Use>(random() % 3), static_cast<int>(1 + random() % 3)};
    }
    const Layout layout(specs, 2, placements);
    const std::uintptr_t start = 64 * (1 + random() % 1000);
    for (std::size_t placement = 0; placement < placements.size(); ++placement) {
      const std::string_view rule = placements[placement].allocator->name;
      std::vector<Extent> extents = {{0, start}, {start + layout.bytes(), UINTPTR_MAX}};
      for (std::int64_t workset = 0; workset < 2; ++workset) {
        std::size_t earlier = 0;
        for (std::size_t operand = 0; operand < specs.size(); ++operand) {
          for (int field = 0; field < specs[operand].fields; ++field, ++earlier) {
            const Region slot = layout.slot(workset, operand, field, placement);
            const std::uintptr_t buffer = start + layout.buffer_start(slot.buffer);
            const Region array = layout.array_in(slot, field, placement, buffer);
            const std::uintptr_t address = buffer + array.offset;
            const std::size_t bank = address / banks.cell_bytes() % banks.banks();
            ASSERT_TRUE(rule != "default" || address % 4096 == 0);
            ASSERT_TRUE(rule != "padded" || bank == banks.assigned_bank(earlier + 1));
            ASSERT_TRUE(rule != "offset" || bank == 3 * earlier % banks.banks());
            extents.push_back(
                {address - Layout::kGuardBytes, address + array.bytes() + Layout::kGuardBytes});
          }
        }
      }
      expect_apart(extents);
    }
  }
}

}  // namespace
