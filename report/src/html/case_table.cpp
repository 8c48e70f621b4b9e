#include "html/case_table.hpp"

#include <algorithm>
#include <array>
#include <initializer_list>
#include <utility>

#include <fmt/format.h>

#include "roadtest/base/id.hpp"

namespace roadtest::html {
namespace {

/// Builds the table a part at a time, and counts its bytes.
class CaseTableBuilder {
 public:
  CaseTableBuilder(std::span<const PageCase> cases, const Blocks& blocks, std::size_t budget)
      : cases_(cases), blocks_(blocks), budget_(budget), rows_(cases.size()) {}

  /// Adds parts to one case after another, until the table has taken a `share` of the budget.
  void add(std::span<const std::size_t> cases, std::initializer_list<CasePart> parts, double share = 0.999) {
    for (const std::size_t index : cases) {
      if (static_cast<double>(spent()) >= share * static_cast<double>(budget_)) return;
      for (const CasePart part : parts) add_if_it_fits(index, part);
    }
  }

  /// A row is `[how many cases before it are not listed, ...parts]`, with 0 for a part that is left out.
  CaseTable finish() && {
    std::string rows;
    std::size_t unlisted = 0;
    for (const Row& row : rows_) {
      if (!is_listed(row)) {
        ++unlisted;
        continue;
      }
      rows += fmt::format("{}[{}", rows.empty() ? "" : ",", std::exchange(unlisted, 0));
      for (const std::string& part : row) rows.append(",").append(part.empty() ? "0" : part);
      rows += "]";
    }
    return {fmt::format(R"({{"values":{},"rows":[{}]}})", values_.json(), rows), std::move(included_)};
  }

 private:
  using Row = std::array<std::string, 5>;  ///< The JSON of each CasePart, or nothing.

  static constexpr std::size_t empty_row_bytes = std::string_view("[10,0,0,0,0,0],").size();

  static bool is_listed(const Row& row) { return !row[index_of(CasePart::listing)].empty(); }
  std::size_t spent() const { return bytes_ + values_.bytes(); }

  void add_if_it_fits(std::size_t index, CasePart part) {
    const PageCase& test = cases_[index];
    Row& row = rows_[index];
    const bool can_have =
        part == CasePart::listing || (is_listed(row) && (part != CasePart::replay || test.replay));
    if (!can_have || !row[index_of(part)].empty()) return;

    const std::size_t values_before = values_.size();
    std::string json = embeddable(encode_part(test, part, values_));
    const std::vector<std::size_t> blocks =
        part == CasePart::replay ? missing_blocks(*test.replay) : std::vector<std::size_t>{};
    std::size_t cost = json.size() - 1 + (part == CasePart::listing ? empty_row_bytes : 0);
    for (const std::size_t block : blocks) cost += blocks_.element(block).size();
    if (spent() + cost > budget_) {
      values_.truncate(values_before);
      return;
    }
    bytes_ += cost;
    included_.insert(blocks.begin(), blocks.end());
    row[index_of(part)] = std::move(json);
  }

  std::vector<std::size_t> missing_blocks(const ReplayBlocks& replay) const {
    std::vector<std::size_t> blocks = replay.runs;
    if (replay.map && !included_.contains(*replay.map)) blocks.push_back(*replay.map);
    if (replay.cameras) blocks.push_back(*replay.cameras);
    return blocks;
  }

  std::span<const PageCase> cases_;
  const Blocks& blocks_;
  std::set<std::size_t> included_;
  std::size_t budget_;
  std::size_t bytes_ = 0;  ///< Of the rows and their blocks.
  ValueTable values_;
  std::vector<Row> rows_;
};

/// The indices of the cases of one concern. Those with a replay come first, as they are the best to read.
std::vector<std::size_t> cases_of(Concern concern, std::span<const PageCase> cases) {
  std::vector<std::size_t> indices;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    if (concern_of(cases[i].result) == concern) indices.push_back(i);
  }
  std::ranges::stable_partition(indices, [&](std::size_t i) { return cases[i].replay.has_value(); });
  return indices;
}

}  // namespace

CaseTable fit_cases(std::span<const PageCase> cases, const Blocks& blocks, std::size_t bytes) {
  using enum CasePart;
  const std::vector<std::size_t> failed = cases_of(Concern::failed, cases);
  const std::vector<std::size_t> marked = cases_of(Concern::marked, cases);
  const std::vector<std::size_t> others = cases_of(Concern::none, cases);
  CaseTableBuilder table(cases, blocks, bytes);

  // The first failures are whole, and the list is complete, before the other failures fill the page.
  table.add(failed, {listing, verdict, measures, held, replay}, 0.25);
  table.add(failed, {listing});
  table.add(marked, {listing}, 0.8);
  table.add(others, {listing}, 0.8);
  for (const CasePart part : {verdict, measures, replay, held}) table.add(failed, {part});
  for (const CasePart part : {listing, replay, measures, verdict, held}) {
    table.add(marked, {part, verdict});
    table.add(others, {part});
  }
  return std::move(table).finish();
}

}  // namespace roadtest::html
