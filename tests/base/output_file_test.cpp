#include <csignal>
#include <iterator>

#include <fcntl.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include "roadtest/base/diagnostic.hpp"
#include "roadtest/base/files.hpp"
#include "roadtest/base/overwrite.hpp"
#include "support/files.hpp"

namespace roadtest::test {
namespace {

namespace fs = std::filesystem;

void replace_text(const fs::path& file, std::string_view text) {
  OutputFile output(file);
  output.stream() << text;
  output.commit();
}

std::ptrdiff_t entries_in(const fs::path& folder) {
  return std::distance(fs::directory_iterator(folder), {});
}

TEST(OutputFile, ReplacesALinksTargetOnlyWhenCommitted) {
  const TempDir folder;
  const fs::path target = folder.write("kept/report", "old");
  const fs::path link = folder.path() / "link";
  fs::create_symlink("kept/report", link);
  OutputFile(link).stream() << "half";
  EXPECT_EQ(read_file(target, 9), "old");
  replace_text(link, "new");
  EXPECT_TRUE(fs::is_symlink(link));
  EXPECT_EQ(read_file(target, 9), "new");
}

TEST(OutputFile, CreatesALinksMissingTargetAndRefusesACircle) {
  const TempDir folder;
  fs::create_symlink("report", folder.path() / "link");
  replace_text(folder.path() / "link", "new");
  EXPECT_EQ(read_file(folder.path() / "report", 9), "new");
  fs::create_symlink("circle", folder.path() / "circle");
  EXPECT_THROW(replace_text(folder.path() / "circle", "new"), InputError);
}

TEST(OutputFile, KeepsTheModeOfTheFileThatItReplaces) {
  const TempDir folder;
  const fs::path file = folder.write("report", "old");
  for (const auto mode : {fs::perms{0600}, fs::perms{0775}, fs::perms{0444}}) {
    fs::permissions(file, mode);
    replace_text(file, "new");
    EXPECT_EQ(fs::status(file).permissions(), mode);
  }
}

TEST(OutputFile, AppendsToAnOpenDescriptor) {
  const TempDir folder;
  const fs::path log = folder.write("log", "old ");
  const int descriptor = open(log.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  replace_text("/dev/fd/" + std::to_string(descriptor), "new");
  close(descriptor);
  EXPECT_EQ(read_file(log, 9), "old new");
}

TEST(OutputFile, LeavesNoDescriptorOpen) {
  const TempDir folder;
  const std::ptrdiff_t before = entries_in("/proc/self/fd");
  OutputFile(folder.path() / "report").stream() << "half";
  replace_text(folder.path() / "report", "new");
  EXPECT_EQ(entries_in("/proc/self/fd"), before);
}

TEST(OutputFileDeathTest, LeavesNothingBehindWhenTheProcessIsKilled) {
  const TempDir folder;
  const int unnamed = open(folder.path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);
  if (unnamed < 0) GTEST_SKIP() << "this file system has no unnamed files";
  close(unnamed);
  const auto die_while_writing = [&] {
    OutputFile output(folder.path() / "report");
    output.stream() << "half" << std::flush;
    std::raise(SIGKILL);
  };
  EXPECT_EXIT(die_while_writing(), testing::KilledBySignal(SIGKILL), "");
  EXPECT_EQ(entries_in(folder.path()), 0);
}

TEST(FileIdentity, IsSharedByLinksAndSpellingsOnly) {
  const TempDir folder;
  const fs::path& root = folder.path();
  fs::create_directory_symlink(".", root / "here");
  fs::create_symlink("a", root / "link");
  for (const bool exists : {false, true}) {
    if (exists) folder.write("a", "text");
    for (const char* spelling : {"./a", "missing/../a", "here/a", "link", "missing/../link"})
      EXPECT_EQ(file_identity(root / spelling), file_identity(root / "a")) << spelling;
    EXPECT_NE(file_identity(root / "b"), file_identity(root / "a"));
  }
  fs::create_hard_link(root / "a", root / "hard");
  EXPECT_EQ(file_identity(root / "hard"), file_identity(root / "a"));
}

TEST(NewFile, NeverReplacesOtherText) {
  const TempDir folder;
  const fs::path file = folder.write("scenario", "");
  write_new_file(file, "one");
  write_new_file(file, "one");
  EXPECT_THROW(write_new_file(file, "two"), InputError);
  EXPECT_EQ(read_file(file, 9), "one");
}

}  // namespace
}  // namespace roadtest::test
