#include "roadtest/dsl/selection.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <set>

#include <fmt/core.h>
#include <fnmatch.h>

#include "roadtest/base/text.hpp"

namespace roadtest {
namespace {

bool matches(const CaseInfo& info, const std::string& filter) {
  const std::filesystem::path file = info.file;
  const std::array<std::string, 5> names{info.name, info.scenario, info.file, file.filename(), file.stem()};
  return std::ranges::any_of(names, [&](const std::string& name) {
    return name == filter || fnmatch(filter.c_str(), name.c_str(), 0) == 0;
  });
}

bool is_wanted(const CaseInfo& info, const Selection& selection) {
  const auto& [filters, tags, shard] = selection;
  const bool named =
      std::ranges::any_of(filters, [&](const std::string& filter) { return matches(info, filter); });
  const bool tagged = std::ranges::find_first_of(info.tags, tags) != info.tags.end();
  return (filters.empty() || named) && (tags.empty() || tagged);
}

/// Refuses a filter or a tag that applies to no case, even if the others select some.
void require_matches(const std::vector<Case>& cases, const Selection& selection) {
  for (const std::string& filter : selection.filters) {
    if (std::ranges::any_of(cases, [&](const Case& test) { return matches(test.info, filter); })) continue;
    throw InputError({.file = "--filter"},
                     fmt::format("\"{}\" matches none of the {} cases", filter, cases.size()));
  }
  std::set<std::string> known;
  for (const Case& test : cases) known.insert(test.info.tags.begin(), test.info.tags.end());
  for (const std::string& tag : selection.tags) {
    if (known.contains(tag)) continue;
    throw InputError({.file = "--tag"},
                     fmt::format("none of the {} cases has the tag \"{}\"{}", cases.size(), tag,
                                 near_suggestion(tag, std::vector(known.begin(), known.end()))));
  }
}

}  // namespace

Shard parse_shard(std::string_view text) {
  const std::size_t slash = std::min(text.find('/'), text.size());
  const double index = parse_number(text.substr(0, slash)).value_or(0);
  const double count = parse_number(text.substr(std::min(slash + 1, text.size()))).value_or(0);
  constexpr double most = 1e6;
  if (index < 1 || index > count || count > most || index != std::floor(index) ||
      count != std::floor(count)) {
    throw InputError({.file = "--shard"},
                     fmt::format("expected I/N with I from 1 to N, such as 2/4, but found \"{}\"", text));
  }
  return {static_cast<std::size_t>(index), static_cast<std::size_t>(count)};
}

std::vector<Case> select(std::vector<Case> cases, const Selection& selection) {
  // An unreadable file may hold the match, and its own error fails the run.
  if (std::ranges::all_of(cases, &Case::readable)) require_matches(cases, selection);
  const std::size_t all = cases.size();
  std::erase_if(cases, [&](const Case& test) { return test.readable && !is_wanted(test.info, selection); });
  if (cases.empty()) throw InputError(fmt::format("--filter and --tag leave none of the {} cases", all));

  std::vector<Case> part;
  for (std::size_t i = selection.shard.index - 1; i < cases.size(); i += selection.shard.count)
    part.push_back(std::move(cases[i]));
  return part;
}

}  // namespace roadtest
