#include <random>

#include "patterns/read/deck.hpp"
#include "patterns/read/matrix.hpp"
#include "tests/scratch.hpp"
#include "text/input_error.hpp"

namespace spatter::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;

template <class Integer>
std::string bytes_of(const std::vector<Integer>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Integer)};
}

std::string npy(const std::string& order_and_shape, const std::vector<std::int32_t>& values) {
  const std::string header = "{'descr': '<i4', 'fortran_order': " + order_and_shape + "}\n";
  return std::string("\x93NUMPY\1\0", 8) + static_cast<char>(header.size()) + '\0' + header +
         bytes_of(values);
}

const Selection kAsList{.meaning = Meaning::kList};
const Selection kAsCells{.meaning = Meaning::kCells};
const Selection kAsPairs{.meaning = Meaning::kPairs};

class Table : public testing::Test {
 protected:
  std::vector<Index> indices(const std::string& text, const Selection& selection = {},
                             const char* name = "t.csv") {
    const auto deck = read_deck(scratch_.write(name, text), selection, &reading_);
    entry_ = deck.front();
    return *entry_.integers(reading_.is_graph ? "pattern-gather" : "pattern");
  }
  std::string error(const std::string& text, const Selection& selection = {},
                    const char* name = "t.csv") {
    return error_of<InputError>([&] { indices(text, selection, name); });
  }
  std::vector<Index> edges(const std::string& text, const Selection& selection = {},
                           const char* name = "e.txt") {
    return read_matrix_columns(scratch_.write(name, text), selection, &reading_);
  }

  Scratch scratch_;
  Reading reading_;
  Entry entry_;
};

TEST_F(Table, OneColumnIsReadHoweverItWasSaved) {
  for (const char* text :
       {"500\n17\n", "idx\r\n500\r\n17\r\n", "node id\n500\n\n17", "\"500\"\n\"17\"\n",
        "# made by hand\n\"idx\"\n500\n17.0\n", "####\n# framed\n####\n500 # first\n17\n",
        "Nodes of run 7\n\nnode\n500\n17\n", "\"x\"\n\"1\" 500\n\"2\" 17\n", "500, 17",
        "500,\n17,\n", ",0\n0,500\n1,17\n", "idx,\n500,\n17,\n", "\tidx\n7\t500\n3\t17\n",
        "\"\";\"x\"\n\"a\";500\n\"b\";17\n;\n", "\xef\xbb\xbfn\r500\r17"}) {
    EXPECT_THAT(indices(text), ElementsAre(500, 17)) << text;
  }
}

TEST_F(Table, ANameMatchesInAnotherLetterCaseUnlessOneIsExact) {
  EXPECT_THAT(indices("FROM,TO\n1,5\n", {{"to"}}), ElementsAre(5));
  EXPECT_THAT(indices("TO,to\n1,5\n", {{"to"}}), ElementsAre(5));
  EXPECT_THAT(error("TO,To\n1,5\n", {{"to"}}), HasSubstr("several are called"));
}

TEST_F(Table, ALastRowOfTotalsIsRefused) {
  EXPECT_THAT(error("name,to\na,5\nb,9\nTotal,14\n", {{"to"}}),
              AllOf(HasSubstr("line 4"), HasSubstr("a total")));
  EXPECT_THAT(indices("name,to\ntotal,5\nb,9\n", {{"to"}}), ElementsAre(5, 9));
}

TEST_F(Table, ColumnsAreChosenByNumberOrName) {
  const char* text = "name,to,weight\n\"a, #1\",5,0.5\nb,9,1e-3\n";
  EXPECT_THAT(indices(text, {{"to"}}), ElementsAre(5, 9));
  EXPECT_THAT(reading_.summary, EndsWith("t.csv: 2 indices from 5 to 9 (column to)"));
  EXPECT_THAT(indices("a 5\nb  9\n", {{"2"}}), ElementsAre(5, 9));
  EXPECT_THAT(indices("row,0\n0,5\n", {{"2"}}), ElementsAre(5));
  EXPECT_THAT(indices("1 2 3\n4 5 6\n", {{"3", "1"}}), ElementsAre(3, 1, 6, 4));
  EXPECT_EQ(reading_.row_length, 2);
  EXPECT_THAT(indices("a,b\n1,\n2,7\n", {{"a"}}), ElementsAre(1, 2));
  EXPECT_THAT(error("a,b\n1,\n2,7\n", {{"b"}}), HasSubstr("line 2: column 2: a cell is empty"));
  EXPECT_THAT(indices("label,i\n#1,3\n#2,5\n", {{"i"}}), ElementsAre(3, 5));
  EXPECT_THAT(indices("n,i\n\"a\n\"\"b\"\",\",4\nc,8\n", {{"i"}}), ElementsAre(4, 8));
  EXPECT_THAT(error("n,i\n\"a\r\nb\",4\nc,x\n", {{"i"}}), HasSubstr("line 4"));
  EXPECT_THAT(indices("1::318::3\n1::14::3\n", {{"2"}}), ElementsAre(318, 14));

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
  for (const char* text : {"5\n\"\"\n7\n", "5\n####\n7\n", "i\n# note\n7\n", "17\n9.000\n"})
    EXPECT_THAT(error(text), HasSubstr("line 2")) << text;
  EXPECT_THAT(error("####\n5\n"), HasSubstr("line 1"));
  EXPECT_THAT(error("NaN\n5\n"), HasSubstr("line 1: 'NaN'"));
}

TEST_F(Table, ExcelsSeparatorLineIsNoRow) {
  EXPECT_THAT(indices("sep=;\r\na;b\r\n1;2\r\n3;4\r\n", {{"b"}}), ElementsAre(2, 4));
  EXPECT_THAT(indices("\xef\xbb\xbfsep=,\n500\n17\n"), ElementsAre(500, 17));
  EXPECT_EQ(edges("sep=,\nfrom,to\n0,1\n1,2\n"), edges("0 1\n1 2\n"));
  EXPECT_THAT(error("sep=,\n500\n#N/A\n"), HasSubstr("line 3"));
}

TEST_F(Table, ATitleIsSkipped) {
  for (const char* text : {"Mesh of a wing\n\na,b\n1,2\n3,4\n", "\"Mesh\",\na,b\n1,2\n3,4\n",
                           "Mesh\na\tb\n1\t2\n3\t4\n", "Mesh,\n1,2\n3,4\n", "Of run 7\n1 2\n3 4\n"})
    EXPECT_THAT(indices(text, kAsCells), ElementsAre(1, 2, 3, 4)) << text;
  EXPECT_THAT(indices("name to\na,b 5\nc,7 9\n", {{"to"}}), ElementsAre(5, 9));
  EXPECT_THAT(error("about 1,2\n3,4\n", kAsCells), HasSubstr("line 1"));
  EXPECT_THAT(error("i\nabout 5\n7\n9\n"), HasSubstr("line 2"));
  EXPECT_THAT(indices("id,2020\n3,4\n", {.columns = {"id"}, .has_header = true}), ElementsAre(3));
  EXPECT_THAT(error("5\nabc\n7\n"), HasSubstr("line 2: 'abc'"));
}

TEST_F(Table, ATableWithNoHeaderIsWhatTheUserSays) {
  const char* text = "0,1\n10,11\n20,21\n";
  EXPECT_THAT(error(text),
              AllOf(HasSubstr("--as=cells"), HasSubstr("--column"), HasSubstr("--header")));
  EXPECT_THAT(indices(text, kAsCells), ElementsAre(0, 1, 10, 11, 20, 21));
  EXPECT_EQ(reading_.row_length, 2);
  EXPECT_THAT(indices(text, kAsList), ElementsAre(0, 1, 10, 11, 20, 21));
  EXPECT_EQ(reading_.row_length, 1);
  EXPECT_THAT(indices(text, {.meaning = Meaning::kPairs, .has_header = true}), ElementsAre(10, 20));
  EXPECT_THAT(*entry_.integers("pattern-scatter"), ElementsAre(11, 21));
  EXPECT_THAT(indices("1 2 3\n4 5 6\n", kAsPairs), ElementsAre(1, 2, 3));
  EXPECT_THAT(error("1 2 3\n4 5 6\n7 8 9\n", kAsPairs), HasSubstr("needs two columns"));
  for (const char* ragged : {"4 9 2\n7 1\n", "4,9,2,\n7,1\n", "4,9\n2,7\n1"}) {
    EXPECT_THAT(indices(ragged, kAsList), ElementsAre(4, 9, 2, 7, 1)) << ragged;
    EXPECT_THAT(error(ragged, kAsCells), HasSubstr("--as=list")) << ragged;
  }
  EXPECT_THAT(indices("3 1,4;\n10", kAsList), ElementsAre(3, 1, 4, 10));
  EXPECT_THAT(error("1,024\n"), HasSubstr("--as=list"));
}

// A table as one of the usual programs might write it.
struct RandomTable {
  explicit RandomTable(std::mt19937_64& random) {
    const auto chance = [&](int in) { return random() % in == 0; };
    const std::string separator = std::array{",", ";", "\t", " ", ", ", "|"}[random() % 6];
    const std::string quote = chance(3) ? "\"" : "";
    const std::string ending = chance(3) ? "\r\n" : "\n";
    const int rows = 3 + static_cast<int>(random() % 40);
    columns = 1 + static_cast<int>(random() % 5);
    has_header = chance(2);
    const bool has_labels = has_header && separator != " " && chance(2);
    const int hole = chance(4) ? static_cast<int>(random() % rows) * columns +
                                     static_cast<int>(random() % columns)
                               : -1;
    has_hole = hole >= 0;
    if (chance(3)) text += std::array{"Mesh", "Nodes of run 7", "# a, b; c"}[random() % 3] + ending;
    for (int row = has_header ? -1 : 0; row < rows; ++row) {
      if (has_labels)
        text.append(quote)
            .append(row < 0 ? "" : "r" + std::to_string(row))
            .append(quote)
            .append(separator);
      for (int column = 0; column < columns; ++column) {
        // Not 0: a hole before it in the first row would be just what pandas writes as a header.
        const auto value = 1 + static_cast<Index>(random() >> (2 + random() % 62));
        if (row >= 0) values.push_back(value);
        const bool is_hole = row >= 0 && row * columns + column == hole;
        const std::string cell = (row < 0 ? "v" : "") + std::to_string(value);
        const std::string mark = is_hole && columns == 1 ? "\"" : quote;
        text.append(mark).append(is_hole ? "" : cell).append(mark);
        text += column + 1 < columns ? separator : ending;
      }
      if (chance(20)) text += ending;
    }
  }

  std::string text;
  std::vector<Index> values;
  int columns;
  bool has_header;
  bool has_hole;
};

TEST_F(Table, ARandomTableIsReadExactlyOrRefused) {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 2000; ++trial) {
    const RandomTable table(random);
    SCOPED_TRACE(table.text);
    for (const Selection& selection : {Selection(), kAsCells}) {
      if (table.has_hole || (table.columns > 1 && selection.meaning == Meaning::kUnsaid)) {
        ASSERT_THROW(indices(table.text, selection), InputError);
      } else {
        ASSERT_EQ(indices(table.text, selection), table.values);
      }
    }
  }
}

TEST_F(Table, PaddingIsRefusedUntilItIsDroppedOrKept) {
  const std::string mesh = npy("False, 'shape': (3, 2)", {0, 1, 4, -999, 2, 3});
  EXPECT_THAT(error(mesh), AllOf(HasSubstr("--fill=-999"), HasSubstr("--as=list")));
  EXPECT_EQ(indices(mesh, kAsList).size(), 6U);
  EXPECT_THAT(indices(mesh, {.fills = {-999}}), ElementsAre(0, 1, 4, 2, 3));
  EXPECT_THAT(reading_.row_starts.values(), ElementsAre(0, 2, 3));
  EXPECT_THAT(indices(mesh, {.fills = {-999}, .meaning = Meaning::kPairs}), ElementsAre(0, 2));
  EXPECT_THAT(reading_.row_numbers.values(), ElementsAre(0, 2));
  EXPECT_THAT(error("5\n4294967295\n"), HasSubstr("--fill=4294967295"));
  EXPECT_THAT(error("-1\n", {.fills = {-1}}), HasSubstr("no indices"));
}

TEST_F(Table, AnArrayIsReadByItsLogicalRowsAndTimedAsWideAsItIsStored) {
  EXPECT_THAT(indices(npy("True, 'shape': (2, 2, 2)", {0, 4, 2, 6, 1, 5, 3, 7})),
              ElementsAre(0, 1, 2, 3, 4, 5, 6, 7));
  EXPECT_EQ(entry_.text("index"), "i32");
  indices("5\n7\n");
  EXPECT_FALSE(entry_.has("index"));
}

TEST_F(Table, FortransRecordMarkersAreNoIndices) {
  const std::string marker = bytes_of<std::int32_t>({16});
  const std::string record = marker + bytes_of<std::int32_t>({5, 1, 9, 3}) + marker;
  EXPECT_THAT(indices(record, {}, "a.i32"), ElementsAre(5, 1, 9, 3));
  EXPECT_EQ(indices(record, kAsList, "a.i32").size(), 6U);
  EXPECT_THAT(error(record + record, {}, "a.i32"), HasSubstr("2 records"));
  EXPECT_THAT(indices(marker + bytes_of<Index>({7, 5'000'000'000}) + marker, {}, "a.i64"),
              ElementsAre(7, 5'000'000'000));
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
        "id,Target,Source\n0,0,2\n1,1,0\n2,2,0\n",
        "2 0 {}\n0 1 {'w': 3, 'c': 1}\n0 2 {'w': 3, 'c': 1}\n", "A graph\n2 0\n0 1\n0 2\n",
        "from,to\n2,0\n0,1\n0,2\n", ",from,to\n0,2,0\n1,0,1\n2,0,2\n"}) {
    EXPECT_THAT(edges(text), ElementsAre(1, 2, 0)) << text;
  }
  EXPECT_THAT(edges("0 5\n1 4\n2 -1\n", {{"2", "1"}, {-1}}), ElementsAre(1, 0));
  EXPECT_THAT(error_of<InputError>([&] { edges("2 2 2\n1 1 1\n2 2 1\n"); }),
              HasSubstr("a matrix's sizes"));
  EXPECT_THAT(error_of<InputError>([&] { edges("a,b,c\n1,2,3\n"); }), HasSubstr("--column=1,2"));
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
