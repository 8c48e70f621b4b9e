#include <vector>

#include <gmock/gmock.h>

#include "roadtest/base/diagnostic.hpp"
#include "roadtest/base/files.hpp"
#include "roadtest/base/random.hpp"
#include "roadtest/base/text.hpp"
#include "support/files.hpp"

namespace roadtest {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Diagnostic, PutsTheCaretUnderTheCharacterEvenAfterAccents) {
  const Diagnostic diagnostic{{.file = "a.yaml", .line = 3, .column = 5, .line_text = "é: x"}, "no"};
  EXPECT_EQ(to_string(diagnostic), "a.yaml:3:5: no\n    3 | é: x\n      |    ^");
}

TEST(Diagnostic, BlamingPlacesOnlyAnErrorThatHasNoPlace) {
  const SourcePosition outer{.file = "outer", .line = 1};
  EXPECT_THAT([&] { with_source_location(outer, [] { throw InputError("bad"); }); },
              ThrowsMessage<InputError>(testing::StrEq("outer:1: bad")));
  EXPECT_THAT([&] { with_source_location(outer, [] { throw InputError({.file = "inner"}, "bad"); }); },
              ThrowsMessage<InputError>(testing::StrEq("inner: bad")));
}

TEST(Random, GivesTheMinimalStandardSequence) {
  Random random(1);
  EXPECT_EQ(random.next(), 48271U);
  for (int draw = 2; draw < 10000; ++draw) random.next();
  EXPECT_EQ(random.next(), 399268537U);
}

TEST(Random, SmallSeedsSplitAFirstChoiceEvenly) {
  std::size_t heads = 0;
  for (std::uint64_t seed = 0; seed < 1000; ++seed) heads += Random::stream(seed, "ego").below(2);
  EXPECT_NEAR(static_cast<double>(heads), 500, 60);
  EXPECT_NE(Random::stream(1, "ego").next(), Random::stream(1, "lead").next());
}

TEST(Text, ParsesOnlyWholeFiniteNumbers) {
  EXPECT_EQ(parse_number(" +1.5e1 "), 15);
  for (const char* bad : {"", "1,5", "1.5m", "nan", "inf", "1e999", "+-1", "0x10"}) {
    EXPECT_FALSE(parse_number(bad)) << bad;
  }
}

TEST(Text, SuggestsANearWordOrListsThemAll) {
  const std::vector<std::string> known{"speed", "to", "type"};
  EXPECT_EQ(suggestion("sped", known), "; did you mean \"speed\"?");
  EXPECT_EQ(suggestion("tpye", known), "; did you mean \"type\"?");
  EXPECT_EQ(suggestion("colour", known), "; expected speed, to or type");
}

TEST(Files, RefusesWhatIsMissingAFolderOrTooLarge) {
  const test::TempDir folder;
  EXPECT_THAT([&] { read_file(folder.path() / "none", 9); },
              ThrowsMessage<InputError>(HasSubstr("No such file")));
  EXPECT_THAT([&] { read_file(folder.path(), 9); }, ThrowsMessage<InputError>(HasSubstr("directory")));
  EXPECT_THAT([&] { read_file(folder.write("a", "12345"), 4); },
              ThrowsMessage<InputError>(HasSubstr("too large")));
  EXPECT_EQ(read_file(folder.path() / "a", 5), "12345");
}

TEST(Files, AnOutputReplacesTheOldOneOnlyWhenCommitted) {
  const test::TempDir folder;
  const auto file = folder.write("report", "old");
  OutputFile(file).stream() << "half";
  EXPECT_EQ(read_file(file, 9), "old");
  OutputFile output(file);
  output.stream() << "new";
  output.commit();
  EXPECT_EQ(read_file(file, 9), "new");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
}

}  // namespace
}  // namespace roadtest
