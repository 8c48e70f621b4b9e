#include "roadtest/base/overwrite.hpp"

#include <system_error>

#include <fmt/core.h>
#include <sys/stat.h>

#include "roadtest/base/diagnostic.hpp"
#include "roadtest/base/files.hpp"

namespace roadtest {

namespace fs = std::filesystem;

fs::path link_target(const fs::path& file) {
  constexpr int most_links = 40;  // Linux's own limit.
  std::error_code error;
  fs::path path = fs::absolute(file, error);
  for (int links = 0; links < most_links; ++links) {
    const fs::path folder = fs::weakly_canonical(path.parent_path(), error);
    if (error) break;
    path = folder / path.filename();
    if (path.native().starts_with("/proc/") || !fs::is_symlink(path, error)) break;
    path = folder / fs::read_symlink(path, error);
  }
  return path;
}

std::string file_identity(const fs::path& file) {
  const fs::path target = link_target(file);
  struct stat status{};
  if (stat(target.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return target;
  return fmt::format("{}:{}", status.st_dev, status.st_ino);
}

bool is_vacant_for(const fs::path& file, std::string_view text) {
  const fs::path target = link_target(file);
  std::error_code has_no_size;
  const std::uintmax_t size = fs::file_size(target, has_no_size);
  return has_no_size || size == 0 || (size == text.size() && read_file(target, size) == text);
}

void write_new_file(const fs::path& file, std::string_view text) {
  if (!is_vacant_for(file, text)) {
    throw InputError(
        {.file = file.string()},
        "the output would overwrite this file, which differs from it; delete the file, or write elsewhere");
  }
  OutputFile output(file);
  output.stream() << text;
  output.commit();
}

}  // namespace roadtest
