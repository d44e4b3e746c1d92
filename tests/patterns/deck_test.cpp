#include "patterns/read/deck.hpp"

#include <sstream>

#include "patterns/deck_writer.hpp"
#include "patterns/read/entry_pattern.hpp"
#include "patterns/read/matrix.hpp"
#include "tests/scratch.hpp"
#include "text/input_error.hpp"

namespace spatter::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

std::vector<Index> copy_of(const IndexList& list) {
  return {list.values().begin(), list.values().end()};
}

class Deck : public testing::Test {
 protected:
  Pattern first(const std::string& text, Sides sides = {.gathers = true},
                const char* name = "d.json") {
    return pattern_of(read_deck(scratch_.write(name, text)).front(), sides, warnings_);
  }
  std::vector<Index> indices(const std::string& text, const char* name = "d.json") {
    return copy_of(first(text, {.gathers = true}, name).gather->indices);
  }
  std::string error(const std::string& text, const char* name = "d.json") {
    return error_of<InputError>([&] { indices(text, name); });
  }
  std::vector<Index> columns(const std::string& text) {
    return read_matrix_columns(scratch_.write("m.mtx", "%%MatrixMarket " + text));
  }

  Scratch scratch_;
  std::vector<std::string> warnings_;
};

TEST_F(Deck, HasSpattersDefaults) {
  const Pattern pattern = first(R"([{"pattern": [0, 2]}])");
  EXPECT_EQ(pattern.count, 1024);
  EXPECT_EQ(pattern.wrap, 1);
  EXPECT_THAT(pattern.gather->deltas, ElementsAre(8));
}

TEST_F(Deck, TakesEveryDialect) {
  for (
      const char* text :
      {R"({"pattern": [1, 2], "count": 1e3, "delta": [3, -4]})",
       "\xef\xbb\xbf[\r\n{\"PATTERN\": [1, 2,\r\n], \"Count\": \"1000\", \"delta\": "
       "\"3,-4\",},\r\n]",
       R"([{"pattern": "1,2,9", "pattern_size": 2, "count": 1000.0, "delta": [3, -4], "name": "a,]\","}])"}) {
    const Pattern pattern = first(text);
    EXPECT_THAT(copy_of(pattern.gather->indices), ElementsAre(1, 2)) << text;
    EXPECT_THAT(pattern.gather->deltas, ElementsAre(3, -4));
    EXPECT_EQ(pattern.count, 1000);
  }
}

TEST_F(Deck, TruncatesThenFoldsThenCompresses) {
  EXPECT_THAT(
      indices(
          R"({"pattern": [12049, -1, 7], "pattern-size": 2, "boundary": 10000, "compress": true})"),
      ElementsAre(1, 512 + 9999 % 512));
  EXPECT_THAT(indices(R"({"pattern": [4, 5], "pattern-size": 99})"), ElementsAre(4, 5));
}

TEST_F(Deck, TheDeltaKeyBeatsTheGeneratorWithAWarning) {
  EXPECT_THAT(first(R"({"pattern": "UNIFORM:8:1:NR", "delta": 3})").gather->deltas, ElementsAre(3));
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("generator's delta of 8")));
}

TEST_F(Deck, AnInnerListMayBeLongerThanTheOuterButNotLeaveIt) {
  const Sides multi{.gathers = true, .nested = true};
  EXPECT_THAT(copy_of(resolved_indices(
                  *first(R"({"pattern": [5, 9], "pattern-gather": [1, 0, 1]})", multi).gather)),
              ElementsAre(9, 5, 9));
  EXPECT_THAT(
      error_of<InputError>([&] { first(R"({"pattern": [5], "pattern-gather": [1]})", multi); }),
      HasSubstr("not a position"));
}

TEST_F(Deck, ErrorsNameThePlaceAndTheCause) {
  EXPECT_THAT(error(R"([{"pattern": [0]}, {"cuont": 3}])"),
              AllOf(HasSubstr("d.json: entry 1"), HasSubstr("nearest is 'count'")));
  EXPECT_THAT(error(R"({"pattern": [0], "count": 1.9})"),
              HasSubstr("key 'count': '1.9' is not a whole number"));
  EXPECT_THAT(error(R"({"pattern": []})"), HasSubstr("key 'pattern': the pattern is empty"));
  EXPECT_THAT(error("[{\"pattern\": [0],\n  \"count\" 3}]"), HasSubstr("line 2"));
  EXPECT_THAT(error(R"({"pattern": [0], "runs": 1, "nruns": 2})"), HasSubstr("given twice"));
  EXPECT_THAT(error(R"({"pattern": [0, 1], "count": "2^62"})"), HasSubstr("overflows"));
  EXPECT_THAT(error(R"({"pattern": [0], "delta": "2^62"})"), HasSubstr("overflows"));
  EXPECT_THAT(error(R"({"pattern": [18446744073709551615]})"), HasSubstr("overflows"));
  EXPECT_THAT(error(std::string(100000, '[')), HasSubstr("a list cannot hold a list"));
  EXPECT_THAT(error(R"({"name": ")" + std::string(5000, 'n') + "\"}"), HasSubstr("past the limit"));
  EXPECT_THAT(error(""), HasSubstr("empty"));
  EXPECT_THAT(error("[]"), HasSubstr("no entries"));
  EXPECT_THAT(error("version https://git-lfs.github.com/spec/v1\n"), HasSubstr("git lfs pull"));
}

TEST_F(Deck, RandomZeroIsOffButSeedZeroIsASeed) {
  EXPECT_EQ(first(R"({"pattern": [0], "random": 0})").gather->seed, std::nullopt);
  EXPECT_EQ(first(R"({"pattern": [0], "random": 7})").gather->seed, 7U);
  EXPECT_EQ(first(R"({"pattern": [0], "seed": 0})").gather->seed, 0U);
}

TEST_F(Deck, GeneratorsCountForAllThatTheyMake) {
  const Entry entry =
      read_deck(scratch_.write("d.json", R"({"pattern": "UNIFORM:2^28:1", "pattern-size": 8})"))[0];
  GeneratorBudget budget;
  budget.spend(entry);
  budget.spend(entry);
  EXPECT_THAT(error_of<InputError>([&] { budget.spend(entry); }), HasSubstr("past the limit"));
}

TEST_F(Deck, ABareListIsPlayedOnce) {
  EXPECT_THAT(indices("# header\r\n3\n1\n4\n1.0e+01", "i.txt"), ElementsAre(3, 1, 4, 10));
  EXPECT_THAT(indices("[3, 1]"), ElementsAre(3, 1));
  EXPECT_THAT(indices(std::string("\x02\x01\0\0\0\0\0\0", 8), "i.sbin"), ElementsAre(258));
  EXPECT_EQ(first("3 1", {.gathers = true}, "i.txt").count, 1);
  EXPECT_THAT(error("1\n2\nx", "i.txt"), HasSubstr("line 3: 'x'"));
  EXPECT_THAT(error("123456789", "i.sbin"), HasSubstr("ends within index 1"));
}

TEST_F(Deck, WhatIsWrittenIsReadBack) {
  const auto round_trip = [&](const Pattern& pattern) {
    std::ostringstream text;
    DeckWriter writer(text);
    writer.start_entry("a \"name\"\n", pattern, false);
    writer.finish();
    return first(text.str());
  };
  const Pattern same = round_trip({2, 7, 3, Side{IndexList({4, 0}), {}, {5}}});
  EXPECT_THAT(copy_of(same.gather->indices), ElementsAre(4, 0));
  EXPECT_EQ(std::tuple(same.count, same.wrap, same.gather->deltas[0]), std::tuple(7, 3, 5));
  const Pattern expanded = round_trip({2, 3, 1, Side{IndexList({4, 0}), {}, {1, 10}}});
  EXPECT_THAT(copy_of(expanded.gather->indices), ElementsAre(4, 0, 5, 1, 15, 11));
  EXPECT_EQ(expanded.count, 1);
}

TEST_F(Deck, MatricesGiveTheirColumnsInRowOrder) {
  EXPECT_THAT(
      columns("matrix coordinate real general\n% c\n2 3 4\n2 1 1.0\n1 3 2\n1 2 1D3\n1 3 1\n"),
      ElementsAre(1, 2, 0));
  EXPECT_THAT(columns("MATRIX coordinate pattern symmetric\n3 3 2\n3 1\n2 2\n"),
              ElementsAre(2, 1, 0));
  EXPECT_THAT(columns("matrix array complex hermitian\n2 2\n1 0\n2 1\n3 0\n"),
              ElementsAre(0, 1, 0, 1));
  EXPECT_THAT(columns("vector coordinate integer general\n9 1\n4 7\n"), ElementsAre(3));
}

TEST_F(Deck, DamagedMatricesAreRefused) {
  const auto refusal = [&](const char* body) {
    return error_of<InputError>(
        [&] { columns(std::string("matrix coordinate real general\n") + body); });
  };
  EXPECT_THAT(refusal("2 2 1\n1 3 1\n"), HasSubstr("m.mtx: line 3: column: '3' is more than 2"));
  EXPECT_THAT(refusal("2 2 2\n1 1 1\n"), HasSubstr("ends after 1 of its 2"));
  EXPECT_THAT(refusal("2 2 1\n1 1 1\n2 2 1\n"), HasSubstr("more entries"));
  EXPECT_THAT(refusal("2 2 1\n1 1\n"), HasSubstr("needs 3 numbers"));
  EXPECT_THAT(refusal("2 2 999999999999\n"), HasSubstr("past the limit"));
}

}  // namespace
}  // namespace spatter::test
