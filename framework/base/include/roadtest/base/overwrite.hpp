#pragma once

#include <filesystem>
#include <string>
#include <string_view>

/// What a writer needs to know so that it destroys no file.
namespace roadtest {

/// The absolute path of the file that writing to `file` replaces or creates, after all symbolic links. A link
/// under /proc, such as the one that /dev/stdout leads to, names an open descriptor and is not followed.
std::filesystem::path link_target(const std::filesystem::path& file);

/// A key that is equal for all spellings of one file's path, and for all links to it. The file need not
/// exist.
std::string file_identity(const std::filesystem::path& file);

/// Writes a file that its owner may go on to edit, such as a scenario. Throws InputError if the file already
/// holds anything else, or cannot be written.
void write_new_file(const std::filesystem::path& file, std::string_view text);

/// True if writing `text` to `file` would lose nothing: the file is missing or empty, or holds that text.
bool is_vacant_for(const std::filesystem::path& file, std::string_view text);

}  // namespace roadtest
