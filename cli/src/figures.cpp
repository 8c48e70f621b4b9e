#include "figures.hpp"

#include <algorithm>
#include <ostream>
#include <utility>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "roadtest/report/text.hpp"

namespace roadtest::cli {

Table::Table(std::vector<std::string> headings, std::size_t text_columns)
    : rows_{std::move(headings)}, text_columns_(text_columns) {}

void Table::add(std::vector<std::string> row) {
  for (std::string& cell : row) {
    cell = printable(cell);
    std::ranges::replace_if(cell, [](char letter) { return letter == '\n' || letter == '\t'; }, ' ');
  }
  row.resize(rows_.front().size());
  rows_.push_back(std::move(row));
}

std::string Table::text() const {
  constexpr std::size_t widest = 60;
  std::vector<std::size_t> widths(rows_.front().size());
  for (const auto& row : rows_) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::clamp(row[i].size(), widths[i], widest);
  }
  std::string text;
  for (const auto& row : rows_) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      text += i < text_columns_ ? fmt::format("{:<{}}  ", row[i], widths[i])
                                : fmt::format("{:>{}}  ", row[i], widths[i]);
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

Argument json_argument(Output& json) {
  return {"--json FILE", &json, "Write the results as JSON (- for standard output)"};
}

void publish(const std::string& text, const Json& document, const Output& json, const Console& console) {
  if (!json.is_standard()) console.out << printable(text);
  write_document(document, json, console);
}

void write_document(const Json& document, const Output& output, const Console& console) {
  output.write(console, [&](std::ostream& out) {
    out << document.dump(2, ' ', false, Json::error_handler_t::replace) << '\n';
  });
}

}  // namespace roadtest::cli
