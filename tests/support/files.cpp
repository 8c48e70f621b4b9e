#include "support/files.hpp"

#include <cstdlib>
#include <fstream>
#include <stdexcept>

namespace roadtest::test {

std::filesystem::path source_dir() { return SOURCE_DIR; }

std::filesystem::path reference_dir() {
  const char* folder = std::getenv("ROADTEST_REFERENCE_DATA");
  return folder != nullptr ? folder : "";
}

void NeedsReferenceData::SetUp() {
  if (reference_dir().empty()) GTEST_SKIP() << "ROADTEST_REFERENCE_DATA is not set";
}

TempDir::TempDir() {
  std::string pattern = std::filesystem::temp_directory_path() / "roadtest-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make " + pattern);
  path_ = pattern;
}

TempDir::~TempDir() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path TempDir::write(const std::filesystem::path& name, std::string_view bytes) const {
  std::filesystem::path file = path_ / name;
  std::filesystem::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << bytes;
  return file;
}

}  // namespace roadtest::test
