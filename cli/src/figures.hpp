#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "command.hpp"
#include "output.hpp"

/// For commands whose result is figures: as a table for people, and as JSON.
namespace roadtest::cli {

using Json = nlohmann::ordered_json;

class Table {
 public:
  /// The first `text_columns` stand to the left, and the others, which hold numbers, to the right.
  Table(std::vector<std::string> headings, std::size_t text_columns);

  void add(std::vector<std::string> row);
  std::string text() const;

 private:
  std::vector<std::vector<std::string>> rows_;
  std::size_t text_columns_;
};

Argument json_argument(Output& json);

/// Writes the JSON where it is wanted, and prints the text unless standard output holds that.
void publish(const std::string& text, const Json& document, const Output& json, const Console& console);
void write_document(const Json& document, const Output& output, const Console& console);

}  // namespace roadtest::cli
