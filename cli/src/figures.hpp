#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "command.hpp"
#include "output.hpp"

/// Output for commands that report measurements, both as a text table and as JSON.
namespace roadtest::cli {

using Json = nlohmann::ordered_json;

class Table {
 public:
  /// The first `text_columns` columns are left-aligned; the rest hold numbers, and are right-aligned.
  Table(std::vector<std::string> headings, std::size_t text_columns);

  void add(std::vector<std::string> row);
  std::string text() const;

 private:
  std::vector<std::vector<std::string>> rows_;
  std::size_t text_columns_;
};

Argument json_argument(Output& json);

/// Writes `document` to `json` if that was requested, and prints `text` unless the JSON goes to standard
/// output.
void publish(const std::string& text, const Json& document, const Output& json, const Console& console);
void write_document(const Json& document, const Output& output, const Console& console);

}  // namespace roadtest::cli
