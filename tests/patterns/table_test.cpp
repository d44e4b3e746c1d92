#include <random>

#include "patterns/deck.hpp"
#include "patterns/input_error.hpp"
#include "patterns/matrix.hpp"
#include "tests/scratch.hpp"

namespace spatter::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::IsEmpty;

template <class Integer>
std::string bytes_of(const std::vector<Integer>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Integer)};
}

std::string npy(const std::string& order_and_shape, const std::vector<std::int32_t>& values) {
  const std::string header = "{'descr': '<i4', 'fortran_order': " + order_and_shape + "}\n";
  return std::string("\x93NUMPY\1\0", 8) + static_cast<char>(header.size()) + '\0' + header +
         bytes_of(values);
}

class Table : public testing::Test {
 protected:
  std::vector<Index> indices(const std::string& text, const Selection& selection = {},
                             const char* name = "t.csv") {
    const auto deck = read_deck(scratch_.write(name, text), selection, &reading_);
    return *deck.front().integers("pattern");
  }
  std::string error(const std::string& text, const Selection& selection = {},
                    const char* name = "t.csv") {
    return error_of<InputError>([&] { indices(text, selection, name); });
  }
  std::vector<std::string> warnings(const std::string& text) {
    indices(text);
    return reading_.warnings;
  }
  std::vector<Index> edges(const std::string& text, const Selection& selection = {},
                           const char* name = "e.txt") {
    return read_matrix_columns(scratch_.write(name, text), selection, &reading_);
  }

  Scratch scratch_;
  Reading reading_;
};

TEST_F(Table, OneColumnIsReadHoweverItWasSaved) {
  for (const char* text :
       {"500\n17\n", "idx\r\n500\r\n17\r\n", "node id\n500\n\n17", "\"500\"\n\"\"\n\"17\"\n",
        "# made by hand\n\"idx\"\n500 # first\n17.0\n", ",0\n0,500\n1,17\n", "idx,\n500,\n17,\n",
        "\tidx\n7\t500\n3\t17\n", "\"\";\"x\"\n\"a\";500\n\"b\";17\n;\n",
        "\xef\xbb\xbfn\r500\r17"}) {
    EXPECT_THAT(indices(text), ElementsAre(500, 17)) << text;
    EXPECT_THAT(reading_.warnings, IsEmpty()) << text;
  }
}

TEST_F(Table, ANameMatchesInAnotherLetterCaseUnlessOneIsExact) {
  EXPECT_THAT(indices("FROM,TO\n1,5\n", {{"to"}}), ElementsAre(5));
  EXPECT_THAT(indices("TO,to\n1,5\n", {{"to"}}), ElementsAre(5));
  EXPECT_THAT(error("TO,To\n1,5\n", {{"to"}}), HasSubstr("several are called"));
}

TEST_F(Table, ALastRowOfTotalsIsWarnedOf) {
  indices("name,to\na,5\nb,9\nTotal,14\n", {{"to"}});
  EXPECT_THAT(reading_.warnings, ElementsAre(AllOf(HasSubstr("line 4"), HasSubstr("a total"))));
  indices("name,to\ntotal,5\nb,9\n", {{"to"}});
  EXPECT_THAT(reading_.warnings, IsEmpty());
}

TEST_F(Table, ColumnsAreChosenByNumberOrName) {
  const char* text = "name,to,weight\n\"a, #1\",5,0.5\nb,9,1e-3\n";
  EXPECT_THAT(indices(text, {{"to"}}), ElementsAre(5, 9));
  EXPECT_THAT(reading_.summary,
              EndsWith("t.csv: 2 indices from 5 to 9 (a table of 2 x 3, column to)"));
  EXPECT_THAT(indices("a 5\nb  9\n", {{"2"}}), ElementsAre(5, 9));
  EXPECT_THAT(indices("row,0\n0,5\n", {{"2"}}), ElementsAre(5));
  EXPECT_THAT(indices("1 2 3\n4 5 6\n", {{"3", "1"}}), ElementsAre(3, 1, 6, 4));
  EXPECT_EQ(reading_.row_length, 2);
  EXPECT_THAT(indices("a,b\n1,\n2,7\n", {{"b"}}), ElementsAre(7));
  EXPECT_THAT(reading_.warnings, ElementsAre(HasSubstr("the first on line 2")));

  EXPECT_THAT(error(text), AllOf(HasSubstr("'name', 'to', 'weight'"), HasSubstr("--column")));
  EXPECT_THAT(error(text, {{"from"}}), HasSubstr("'from' is none of"));
  EXPECT_THAT(error(text, {{"4"}}), HasSubstr("more than 3"));
  EXPECT_THAT(error("1,2\n", {{"to"}}), HasSubstr("no names"));
  EXPECT_THAT(error("[1, 2]", {{"1"}}), HasSubstr("not for JSON"));
  EXPECT_THAT(error("1 2 0.5\n"), HasSubstr("--column"));
}

TEST_F(Table, WhatCannotBeMeantIsRefusedAtItsLine) {
  for (const char* text : {"500\n#N/A\n17\n", "i\n#REF!\n17\n", "1,2\n3,#DIV/0!\n"})
    EXPECT_THAT(error(text), AllOf(HasSubstr("line 2"), HasSubstr("spreadsheet's error"))) << text;
  for (const char* text :
       {"500\n1,024\n", "500\n12 000\n", "500\n\"1,500\"\n", "i\n1,500\n", "5\n7,00"})
    EXPECT_THAT(error(text), AllOf(HasSubstr("line 2"), HasSubstr("thousands separator"))) << text;
  EXPECT_THAT(error("NaN\n5\n"), HasSubstr("line 1: 'NaN'"));
}

TEST_F(Table, ExcelsSeparatorLineIsNoRow) {
  EXPECT_THAT(indices("sep=;\r\na;b\r\n1;2\r\n3;4\r\n", {{"b"}}), ElementsAre(2, 4));
  EXPECT_THAT(indices("\xef\xbb\xbfsep=,\n500\n17\n"), ElementsAre(500, 17));
  EXPECT_EQ(edges("sep=,\nfrom,to\n0,1\n1,2\n"), edges("0 1\n1 2\n"));
  EXPECT_THAT(error("sep=,\n500\n#N/A\n"), HasSubstr("line 3"));
}

TEST_F(Table, ATitleAboveTheHeaderIsNamedAsTheCause) {
  for (const char* text : {"Mesh of a wing\n\na,b\n1,2\n", "\"Mesh\",\na,b\n1,2\n",
                           "Table 1\nidx\n1\n", "Mesh\na\tb\n1\t2\n"}) {
    EXPECT_THAT(error(text), HasSubstr("is a title")) << text;
    EXPECT_THAT(error_of<InputError>([&] { edges(text); }), HasSubstr("is a title")) << text;
  }
  EXPECT_THAT(indices("# Mesh of a wing\na,b\n1,2\n", {{"b"}}), ElementsAre(2));
  EXPECT_THAT(indices("name,to\na,\nb,9\n", {{"to"}}), ElementsAre(9));
  EXPECT_THAT(indices("name to\na,b 5\nc,7 9\n", {{"to"}}), ElementsAre(5, 9));
  EXPECT_THAT(error("5\nabc\n7\n"), HasSubstr("line 2: 'abc'"));
}

TEST_F(Table, AnAmbiguousTableIsFlattenedWithAWarning) {
  EXPECT_THAT(indices("0,500\n1,17\n"), ElementsAre(0, 500, 1, 17));
  EXPECT_THAT(reading_.warnings, ElementsAre(AllOf(HasSubstr("t.csv: "), HasSubstr("--column=2"))));
  EXPECT_THAT(warnings("1\t2\t1\n1\t3\t1\n3\t4\t1\n"), ElementsAre(HasSubstr("--matrix")));
  EXPECT_THAT(warnings("2 2 2\n1 1 1\n2 2 1\n"), ElementsAre(HasSubstr("a matrix's sizes")));
  EXPECT_THAT(warnings("17\n1,500\n"), ElementsAre(HasSubstr("line 2: the comma")));
  EXPECT_THAT(warnings("17\n9.000\n"), ElementsAre(HasSubstr("line 2: the point")));
}

TEST_F(Table, PlainListsDrawNoWarning) {
  for (const char* text : {"100,200,300", "007,120,033\n", "#NAMES\n#N/A rows dropped\n1\n2\n",
                           "1.000\n2.000\n", "4 9 2\n7 1\n", "-2,-1,0", "8 3 5 1\n2 2 0 9\n"})
    EXPECT_THAT(warnings(text), IsEmpty()) << text;
  EXPECT_EQ(reading_.row_length, 4);
}

TEST_F(Table, AnyColumnOfARandomTableComesBack) {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 200; ++trial) {
    const char separator = ",;\t "[random() % 4];
    const std::string quote = random() % 2 == 0 ? "\"" : "";
    const std::size_t columns = 1 + random() % 5;
    const std::size_t chosen = random() % columns;
    std::string text;
    std::vector<Index> expected;
    for (int row = random() % 2 == 0 ? -1 : 0; row < 4; ++row) {
      for (std::size_t column = 0; column < columns; ++column) {
        const auto value = static_cast<Index>(random() >> (1 + random() % 63));
        if (row >= 0 && column == chosen) expected.push_back(value);
        text.append(quote).append(row < 0 ? "v" : "").append(std::to_string(value)).append(quote);
        text += column + 1 < columns ? separator : '\n';
      }
    }
    EXPECT_EQ(indices(text, {{std::to_string(chosen + 1)}}), expected) << text;
  }
}

TEST_F(Table, PaddingIsNoticedAndDropped) {
  const std::string mesh = npy("False, 'shape': (2, 3)", {0, 1, -999, 1, 2, 3});
  EXPECT_EQ(indices(mesh).size(), 6U);
  EXPECT_THAT(reading_.warnings, ElementsAre(HasSubstr("--fill=-999")));
  EXPECT_EQ(std::pair(reading_.stored_bytes, reading_.row_length), std::pair(4, Index{3}));
  EXPECT_THAT(indices(mesh, {.fills = {-999}}), ElementsAre(0, 1, 1, 2, 3));
  EXPECT_THAT(reading_.warnings, IsEmpty());
  EXPECT_EQ(reading_.row_length, 0);
  EXPECT_THAT(warnings("5\n4294967295\n"), ElementsAre(HasSubstr("--fill=4294967295")));
  EXPECT_THAT(error("-1\n", {.fills = {-1}}), HasSubstr("no indices"));
}

TEST_F(Table, AnArraysColumnIsTheSameInEitherOrder) {
  EXPECT_THAT(indices(npy("False, 'shape': (3, 2)", {1, 4, 2, 5, 3, 6}), {{"2"}}),
              ElementsAre(4, 5, 6));
  EXPECT_THAT(indices(npy("True, 'shape': (3, 2)", {1, 2, 3, 4, 5, 6}), {{"2"}}),
              ElementsAre(4, 5, 6));
}

TEST_F(Table, ARawListIsAsWideAsItsNameSays) {
  const std::string narrow = bytes_of<std::int32_t>({5, 0, 9, 3, 7, 2});
  EXPECT_THAT(indices(narrow, {}, "a.i32"), ElementsAre(5, 0, 9, 3, 7, 2));
  EXPECT_THAT(error(narrow, {}, "a.sbin"), HasSubstr("look 32-bit"));
  EXPECT_THAT(error(narrow.substr(4), {}, "a.sbin"), HasSubstr("name it .i32"));
  EXPECT_EQ(indices(narrow, {}, "a.i64").size(), 3U);
  // Zeros are also how an empty tar archive starts.
  for (const std::vector<Index>& wide :
       {std::vector<Index>{0, 8'800'000'000'000}, std::vector<Index>(256)})
    EXPECT_EQ(indices(bytes_of(wide), {}, "a.idx"), wide);
}

TEST_F(Table, AnEdgeListIsAMatrix) {
  for (const char* text :
       {"# Nodes: 3\n2\t0\n0\t2\n0\t1\n0\t2\n", "% konect\n2 0 0.5\n0 2 1\n0 1 1\n",
        "from,to\n2,0\n0,1\n0,2\n", ",from,to\n0,2,0\n1,0,1\n2,0,2\n"}) {
    EXPECT_THAT(edges(text), ElementsAre(1, 2, 0)) << text;
    EXPECT_THAT(reading_.warnings, IsEmpty()) << text;
  }
  EXPECT_THAT(edges("0 5\n1 4\n2 -1\n", {{"2", "1"}, {-1}}), ElementsAre(1, 0));
  edges("2 2 2\n1 1 1\n2 2 1\n");
  EXPECT_THAT(reading_.warnings, ElementsAre(HasSubstr("a matrix's sizes")));
}

TEST_F(Table, OtherFormatsAreNamed) {
  const auto refusal = [&](const char* text, const char* name = "m") {
    return error_of<InputError>([&] { edges(text, {}, name); });
  };
  EXPECT_THAT(refusal("title\n 4 1 1 2\nrua  2 2 2 0\n(26I3) (40I2)\n"),
              AllOf(HasSubstr("Rutherford-Boeing"), HasSubstr("mmwrite")));
  EXPECT_THAT(refusal("MATLAB 5.0 MAT-file"), HasSubstr("loadmat"));
  EXPECT_THAT(refusal("2 1\n2\n1\n", "m.graph"), HasSubstr("METIS"));
  EXPECT_THAT(refusal("2 2 1\n1 1 1\n", "m.mtx"), HasSubstr("expected a banner"));
  EXPECT_THAT(refusal("5\n7\n"), HasSubstr("--deck"));
  EXPECT_THAT(refusal("%%MatrixMarket matrix coordinate pattern general\n2 2 1\n0 1\n"),
              HasSubstr("line 3: row: it is 0, so the file looks 0-based"));
  EXPECT_THAT(error("\x89HDF\r\n"), HasSubstr("h5py"));
}

}  // namespace
}  // namespace spatter::test
