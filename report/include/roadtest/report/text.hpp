#pragma once

#include <string>
#include <string_view>

#include "roadtest/report/explain.hpp"

/// Users' text, made safe for where it goes.
namespace roadtest {

/// Valid UTF-8 that a terminal shows and XML allows: any other byte, and any control character but a tab or
/// a newline, becomes U+FFFD.
std::string printable(std::string_view text);

/// As one word of a POSIX shell.
std::string shell_word(std::string_view text);

/// A short name for a file, made of the letters and digits in a title.
std::string file_stem_for(std::string_view title);

/// Workflow commands that show the case's failures on their lines in GitHub Actions. Empty for a pass.
std::string github_annotations(const CaseResult& result);

}  // namespace roadtest
