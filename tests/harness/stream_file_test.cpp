#include "harness/measure/stream_file.hpp"

#include <nlohmann/json.hpp>

#include "tests/scratch.hpp"
#include "text/input_error.hpp"

namespace spatter::test {
namespace {

using testing::HasSubstr;

// spatter_compare's reader passes the same cases.
TEST(StreamLog, GivesEachCaseItsRateOrItsError) {
  const auto cases = nlohmann::json::parse(std::ifstream(SPATTER_STREAM_LOGS));
  ASSERT_FALSE(cases.empty());
  const Scratch folder;
  for (const auto& [name, log] : cases.items()) {
    SCOPED_TRACE(name);
    const std::string file = folder.write("s.txt", log["text"]);
    std::vector<std::string> warnings;
    if (log.contains("error")) {
      EXPECT_THAT(error_of<InputError>([&] { read_stream(file, warnings); }),
                  HasSubstr(log["error"].get<std::string>()));
      continue;
    }
    EXPECT_DOUBLE_EQ(read_stream(file, warnings), log["rate"].get<double>());
    ASSERT_EQ(warnings.size(), log.count("warning"));
    for (const std::string& warning : warnings)
      EXPECT_THAT(warning, HasSubstr(log["warning"].get<std::string>()));
  }
}

TEST(StreamLog, MayBeANumberInstead) {
  std::vector<std::string> warnings;
  EXPECT_EQ(read_stream("37164", warnings), 37164e6);
  EXPECT_THAT(error_of<InputError>([&] { read_stream("40GB", warnings); }), HasSubstr("neither"));
}

}  // namespace
}  // namespace spatter::test
