#pragma once

#include <string>
#include <string_view>

#include "roadtest/base/text.hpp"
#include "roadtest/report/explain.hpp"

/// Escapes users' text for shells, file names and GitHub Actions.
namespace roadtest {

/// Quotes `text`, if needed, so that a POSIX shell reads it as one word.
std::string shell_word(std::string_view text);

/// A short name for a file, made of the letters and digits in a title.
std::string file_stem_for(std::string_view title);

/// Workflow commands that show the case's error and failures on their lines in GitHub Actions.
std::string github_annotations(const CaseResult& result);

}  // namespace roadtest
