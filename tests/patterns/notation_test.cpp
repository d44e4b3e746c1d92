#include "patterns/generators.hpp"
#include "tests/scratch.hpp"
#include "text/input_error.hpp"
#include "text/number.hpp"
#include "text/text.hpp"

namespace spatter::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Numbers, AreReadInEverySpelling) {
  for (const char* text :
       {"4194304", "4Mi", "2^22", "4096Ki", "4.194304e6", " +4194304 ", "4194304.0"}) {
    EXPECT_EQ(parse_integer(text), 4194304) << text;
  }
  EXPECT_EQ(parse_integer("-1e6"), -1000000);
  EXPECT_EQ(parse_integer("3k"), 3000);
  EXPECT_EQ(parse_integer("0.000000000000000000e+00"), 0);
  EXPECT_EQ(parse_integer("9.007199254740993e15"), 9007199254740993);  // a double would round it
}

TEST(Numbers, AreRefusedUnlessWhollyUnderstood) {
  for (const char* text :
       {"", "1.9", "4Mx", "0x10", "1e", "2^", "1 2", "1e-1", "nan", "--1", "."}) {
    EXPECT_THAT(error_of<InputError>([&] { parse_integer(text); }), HasSubstr("not a whole number"))
        << text;
  }
  for (const char* text : {"2^63", "1e19", "9223372036854775808", "9999999Ti", "1e999999999999"}) {
    EXPECT_THAT(error_of<InputError>([&] { parse_integer(text); }), HasSubstr("overflows")) << text;
  }
}

TEST(Text, IsMadeSafe) {
  EXPECT_EQ(printable("a\x1b[0m\xff\xc3\xa9"), "a\\x1b[0m\\xff\xc3\xa9");
  EXPECT_EQ(printable("\xc2\x9b\xed\xa0\x80 \xe2\x82"), R"(\xc2\x9b\xed\xa0\x80 \xe2\x82)");
  EXPECT_EQ(shell_word("Gather/OpenMP"), "Gather/OpenMP");
  EXPECT_EQ(shell_word("a|'b"), R"('a|'\''b')");
}

TEST(Generators, GiveSpattersIndices) {
  EXPECT_THAT(generate("UNIFORM:4:4").indices, ElementsAre(0, 4, 8, 12));
  EXPECT_THAT(generate("MS1:8:4:32").indices, ElementsAre(0, 1, 2, 3, 35, 36, 37, 38));
  EXPECT_THAT(generate("MS1:8:2,3:20").indices, ElementsAre(0, 1, 21, 41, 42, 43, 44, 45));
  EXPECT_THAT(generate("MS1:8:2,3:20,22").indices, ElementsAre(0, 1, 21, 43, 44, 45, 46, 47));
  EXPECT_THAT(generate("ms1:4:0:5").indices, ElementsAre(4, 5, 6, 7));
  EXPECT_THAT(generate("LAPLACIAN:2:2:100").indices,
              ElementsAre(0, 100, 198, 199, 200, 201, 202, 300, 400));
  EXPECT_THAT(generate("LAPLACIAN:3:1:100").indices,
              ElementsAre(0, 9900, 9999, 10000, 10001, 10100, 20000));
  EXPECT_THAT(generate("3, -1,3,").indices, ElementsAre(3, -1, 3));
}

TEST(Generators, PassOverPlacesOutOfOrderAsSpatterDoes) {
  const Generated generated = generate("MS1:8:4,2:10");
  EXPECT_THAT(generated.indices, ElementsAre(0, 1, 2, 3, 13, 14, 15, 16));
  EXPECT_THAT(generated.warning, HasSubstr("place 2"));
}

TEST(Generators, KnowTheirSizesBeforehand) {
  for (const char* spec : {"3,1,4", "UNIFORM:5:2", "MS1:8:4:32", "LAPLACIAN:3:2:100", "XKP:20"})
    EXPECT_EQ(generated_size(spec), std::ssize(generate(spec).indices)) << spec;
}

TEST(Generators, ImplyDeltas) {
  EXPECT_EQ(generate("UNIFORM:8:4").delta, std::nullopt);
  EXPECT_EQ(generate("UNIFORM:8:4:NR").delta, 32);
  EXPECT_EQ(generate("UNIFORM:8:0:0").delta, 0);
  EXPECT_EQ(generate("LAPLACIAN:2:1:100").delta, 1);
}

TEST(Generators, HydroHas73PointsAroundItsCentre) {
  const auto indices = generate("XKP:100").indices;
  ASSERT_EQ(indices.size(), 73U);
  EXPECT_EQ(indices[36], 4 * (10000 + 100));
  EXPECT_EQ(indices.back(), 2 * indices[36]);
  EXPECT_EQ(indices, generate("HYDRO:100").indices);
}

TEST(Generators, RefuseBadSpecs) {
  const auto error = [](const char* spec) { return error_of<InputError>([&] { generate(spec); }); };
  EXPECT_THAT(error("MS1:8:2,3,5:20,22"), HasSubstr("3 places need one gap or 3 gaps, not 2"));
  EXPECT_THAT(error("UNIFORM:8"), HasSubstr("too few fields"));
  EXPECT_THAT(error("UNIFORM:2^40:1"), HasSubstr("past the limit"));
  EXPECT_THAT(error("LAPLACIAN:40:1:100"), HasSubstr("overflows"));
  EXPECT_THAT(error("UNIFROM:8:1"), HasSubstr("not a generator"));
}

}  // namespace
}  // namespace spatter::test
