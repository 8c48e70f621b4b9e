#include "roadtest/base/log_text.hpp"

#include <algorithm>

#include "roadtest/base/text.hpp"

namespace roadtest {

std::string for_log(std::string_view text) {
  // GitHub skips Unicode's white space too, so any byte outside ASCII may be indentation.
  const auto may_indent = [](unsigned char byte) { return byte == ' ' || byte == '\t' || byte >= 0x80; };
  const std::string clean = printable(text);
  std::string safe;
  for (std::string_view rest = clean; !rest.empty();) {
    const std::string_view line = rest.substr(0, std::min(rest.find('\n'), rest.size() - 1) + 1);
    if (std::string_view(std::ranges::find_if_not(line, may_indent), line.end()).starts_with("::"))
      safe += "| ";
    safe += line;
    rest.remove_prefix(line.size());
  }
  for (std::size_t at = 0; (at = safe.find("##[", at)) != std::string::npos;) safe.insert(at + 2, " ");
  return safe;
}

}  // namespace roadtest
