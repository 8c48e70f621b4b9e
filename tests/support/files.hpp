#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include <gtest/gtest.h>

namespace roadtest::test {

/// The root of the checkout.
std::filesystem::path source_dir();

/// The folder in ROADTEST_REFERENCE_DATA, or an empty path.
std::filesystem::path reference_dir();

/// A fixture whose tests are skipped when there is no reference data. Name the suite `Reference...`.
class NeedsReferenceData : public testing::Test {
 protected:
  void SetUp() override;
};

/// A new temporary folder, removed with its contents on destruction.
class TempDir {
 public:
  TempDir();
  ~TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;

  const std::filesystem::path& path() const { return path_; }

  /// Writes a file in this folder, creating parent folders as needed, and returns its path.
  std::filesystem::path write(const std::filesystem::path& name, std::string_view bytes) const;

 private:
  std::filesystem::path path_;
};

}  // namespace roadtest::test
