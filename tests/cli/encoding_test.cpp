// Every kind of text file, in every encoding.

#include <array>
#include <functional>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "roadtest/dsl/load.hpp"
#include "roadtest/map/opendrive.hpp"
#include "roadtest/report/json.hpp"
#include "roadtest/runner/town_cache.hpp"
#include "roadtest/suites/route_file.hpp"
#include "roadtest/trace/summary.hpp"
#include "support/files.hpp"

namespace roadtest::test {
namespace {

/// A kind of file. In its texts, `@` stands for a name and `~` for a word that nothing uses.
struct FileKind {
  std::string extension;
  std::string valid;
  std::function<std::string(const std::filesystem::path&)> read_name;
  bool accepts_invalid_name;
  std::string faulty;
  std::string fault_position;
};

std::string scenario_name(const std::filesystem::path& file) {
  TownCache towns;
  const Case test = load_cases(file, towns).at(0);
  test.build();  // Some errors are found only here.
  return test.info.name;
}

std::string route_id(const std::filesystem::path& file) {
  const ListedRoute route = read_route_file(file).at(0);
  if (route.fault) throw InputError(*route.fault);
  return route.id;
}

std::vector<FileKind> file_kinds() {
  return {
      {"yaml", "# ~\nname: @\nmap: town\nduration: 1\nexpect: [always: time < 2]\n", scenario_name, false,
       "# ~\nmap: town\nduration: soon\nexpect: [always: time < 2]\n", ":3:11:"},
      {"lua", "-- ~\nreturn {name = '@', map = 'town', duration = 1, expect = {{always = 'time < 2'}}}\n",
       scenario_name, false, "-- ~\n\nreturn = 1\n", ":3:"},
      {"xodr",
       R"(<OpenDRIVE><!-- ~ --><road id="@" name="~" length="9"><planView>
          <geometry s="0" x="0" y="0" hdg="0" length="9"><line/></geometry></planView>
          <lanes><laneSection s="0"><right><lane id="-1" type="driving">
          <width sOffset="0" a="3" b="0" c="0" d="0"/></lane></right></laneSection></lanes></road></OpenDRIVE>)",
       [](const auto& file) { return load_opendrive(file).roads().front().id; }, true,
       "<!-- ~ -->\n\n  <OpenDRIVES/>", ":3:3:"},
      {"xml",
       R"(<routes><!-- ~ --><route id="@" town="town">
          <waypoint x="0" y="0" z="0"/><waypoint x="9" y="0" z="0"/></route></routes>)",
       route_id, false, "<!-- ~ -->\n\n  <routes/>", ":3:3:"},
      {"csv", "time,actor,x,y,note\n0,@,1,2,~\n",
       [](const auto& file) { return summarize(*open_trace(file)).actors.at(0).info.name; }, true,
       "time,actor,x,y,note\n0,a,1,2,~\n1,a,far,2,\n", ":3:5:"},
      {"json",
       R"({"format": 1, "note": "~", "cases": [{"name": "@", "file": "a.yaml", "seed": 0, "ticks": 1,
           "params": {}, "expectations": [], "status": "passed"}]})",
       [](const auto& file) { return merge_results(std::array{file}).at(0).info.name; }, true,
       "{\"note\": \"~\",\n\n  ?}", "line 3, column 3"},
  };
}

/// Fills in the placeholders of a FileKind's text.
std::string filled(std::string_view text, std::string_view name, std::string_view unused) {
  std::string result;
  for (const char& letter : text) {
    result += letter == '@' ? name : letter == '~' ? unused : std::string_view(&letter, 1);
  }
  return result;
}

/// `text`, with "Straße" for each placeholder: as UTF-8 without and with a byte-order mark, and as UTF-16 LE
/// and BE.
std::array<std::string, 4> in_each_encoding(std::string_view text) {
  const std::string utf8 = filled(text, "Straße", "Straße");
  std::string little_endian = "\xFF\xFE";
  std::string big_endian = "\xFE\xFF";
  for (const char latin1 : filled(text, "Stra\337e", "Stra\337e")) {
    little_endian += {latin1, '\0'};
    big_endian += {'\0', latin1};
  }
  return {utf8, "\xEF\xBB\xBF" + utf8, little_endian, big_endian};
}

class Encodings : public testing::TestWithParam<FileKind> {
 protected:
  std::string read_name(std::string_view bytes) const {
    return GetParam().read_name(folder_.write("file." + GetParam().extension, bytes));
  }
  auto reading(const std::string& bytes) const {
    return [this, bytes] { read_name(bytes); };
  }

 private:
  TempDir folder_;
};

TEST_P(Encodings, GiveTheSameText) {
  for (const std::string& bytes : in_each_encoding(GetParam().valid)) EXPECT_EQ(read_name(bytes), "Straße");
}

TEST_P(Encodings, GiveAnErrorTheSamePosition) {
  for (const std::string& bytes : in_each_encoding(GetParam().faulty)) {
    EXPECT_THAT(reading(bytes),
                testing::ThrowsMessage<InputError>(testing::HasSubstr(GetParam().fault_position)));
  }
}

TEST_P(Encodings, AnInvalidByteIsHarmlessWhereItIsNotUsed) {
  EXPECT_EQ(read_name(filled(GetParam().valid, "Straße", "Stra\337e")), "Straße");
}

TEST_P(Encodings, AnInvalidByteInANameIsMarkedOrRefused) {
  const std::string bytes = filled(GetParam().valid, "Stra\337e", "");
  if (GetParam().accepts_invalid_name) {
    EXPECT_EQ(read_name(bytes), "Stra\uFFFDDFe");
  } else {
    EXPECT_THAT(reading(bytes), testing::ThrowsMessage<InputError>(testing::HasSubstr("UTF-8")));
  }
}

INSTANTIATE_TEST_SUITE_P(Files, Encodings, testing::ValuesIn(file_kinds()),
                         [](const auto& kind) { return kind.param.extension; });

TEST(YamlEncodings, Utf16WithNoByteOrderMarkIsRefused) {
  std::string bytes;
  for (const char letter : std::string("map: town\nexpect: [always: time < 99]\n")) bytes += {letter, '\0'};
  const TempDir folder;
  EXPECT_THAT([&] { scenario_name(folder.write("a.yaml", bytes)); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr("save the file as UTF-8")));
}

TEST(XmlEncodings, MayBeDeclaredAsLatin1) {
  const TempDir folder;
  for (const FileKind& kind : file_kinds()) {
    if (!kind.valid.starts_with('<')) continue;
    const std::string bytes =
        R"(<?xml version="1.0" encoding="ISO-8859-1"?>)" + filled(kind.valid, "Stra\337e", "");
    EXPECT_EQ(kind.read_name(folder.write("file." + kind.extension, bytes)), "Straße");
  }
}

}  // namespace
}  // namespace roadtest::test
