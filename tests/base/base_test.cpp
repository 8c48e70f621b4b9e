#include <vector>

#include <gmock/gmock.h>

#include "roadtest/base/diagnostic.hpp"
#include "roadtest/base/encoding.hpp"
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

TEST(Diagnostic, WithSourceLocationFillsInOnlyAMissingPosition) {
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

TEST(Text, PrintableReplacesControlCharactersAndInvalidBytes) {
  EXPECT_EQ(printable("é\t\x1B[2J\xFF\r\nb\rc"), "é\t\uFFFD[2J\uFFFD\nb\uFFFDc");
}

TEST(Encoding, FollowsTheByteOrderMarkOrTheXmlDeclaration) {
  using namespace std::string_view_literals;
  for (const std::string_view bytes :
       {"é🚗"sv, "\xEF\xBB\xBFé🚗"sv, "\xFF\xFE\xE9\0\x3D\xD8\x97\xDE"sv, "\xFE\xFF\0\xE9\xD8\x3D\xDE\x97"sv,
        "\xFF\xFE\0\0\xE9\0\0\0\x97\xF6\x01\0"sv}) {
    EXPECT_EQ(decode_text(bytes), "é🚗");
  }
  const std::string declaration = R"(<?xml version="1.0" encoding="ISO-8859-1"?>)";
  EXPECT_EQ(decode_text(declaration + "\xE9"), declaration + "é");
  EXPECT_EQ(decode_text({}), "");
}

TEST(Encoding, KeepsInvalidBytesDistinct) {
  EXPECT_EQ(decode_text("M\xFCller M\xF6ller \xC3"),
            "M\uFFFD"
            "FCller M\uFFFD"
            "F6ller \uFFFD"
            "C3");
  EXPECT_EQ(decode_text(std::string_view("\xFE\xFF\xD8\x3D\0x", 6)),
            "\uFFFD"
            "D83Dx");
  EXPECT_EQ(decode_text(std::string(100'000, '\xFF')).size(), 500'000);
  EXPECT_TRUE(has_invalid_bytes("\xFC"));
  EXPECT_TRUE(has_invalid_bytes(decode_text("\xFC")));
  EXPECT_FALSE(has_invalid_bytes("ü"));
}

TEST(Encoding, ABlockMayEndInsideACharacter) {
  const std::string_view utf16("\xFE\xFF\0a\0b\xD8\x3D\xDE\x97\xFE\xFF", 12);
  for (const std::string_view bytes : {std::string_view("\uFEFFab🚗\uFEFF"), utf16}) {
    for (std::size_t split = 4; split <= bytes.size(); ++split) {
      TextDecoder decoder;
      std::string text;
      decoder.decode(bytes.substr(0, split), false, text);
      decoder.decode(bytes.substr(split), true, text);
      EXPECT_EQ(text, "ab🚗\uFEFF") << split;
    }
  }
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
