#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "roadtest/base/diagnostic.hpp"

namespace roadtest::dsl {

/// The text of a file, or of an option on the command line.
class Source {
 public:
  static std::shared_ptr<const Source> of_file(const std::filesystem::path& file);
  /// It goes by the name `file`, and is read from `copy`.
  static std::shared_ptr<const Source> of_file(const std::filesystem::path& file,
                                               const std::filesystem::path& copy);
  static std::shared_ptr<const Source> of_option(std::string name, std::string_view text);
  Source(std::string name, std::string_view bytes, std::filesystem::path folder);

  const std::string& name() const { return name_; }
  const std::string& text() const { return text_; }  ///< In UTF-8.
  /// What the paths in it start from.
  const std::filesystem::path& folder() const { return folder_; }
  /// Whether the user typed it in the command, and so knows what it says.
  bool is_option() const { return is_option_; }
  SourcePosition position(int line, int column) const;

 private:
  std::string name_;
  std::string text_;
  std::filesystem::path folder_;
  bool is_option_ = false;
  std::vector<std::size_t> line_starts_;
};

/// Where a value was written. A Lua table keeps no lines, so its values have the path of their key.
struct Origin {
  std::shared_ptr<const Source> source;
  int line = 0;
  int column = 0;
  std::string path;

  SourcePosition position() const;
  [[noreturn]] void refuse(std::string message) const;
};

struct Entry;

/// One value of a scenario, whether YAML or Lua wrote it.
struct Node {
  enum class Kind { null, scalar, list, mapping, function };

  Kind kind = Kind::null;
  Origin origin;
  std::string text;     ///< A scalar's, numbers and booleans included.
  bool quoted = false;  ///< Whether that was written as a string.
  std::vector<Node> items;
  std::vector<Entry> entries;  ///< No key is repeated.
  std::string parameter;       ///< The one whose value this is, if `$name` stood here.
  int function = 0;            ///< A reference in the Lua state that made this tree.

  bool is(Kind other) const { return kind == other; }
  const Node* find(std::string_view key) const;
  Node* find(std::string_view key);
  /// Adds the entry, or replaces its value.
  void set(const std::string& key, Node value);
  void erase(std::string_view key);
  [[noreturn]] void refuse(std::string message) const { origin.refuse(std::move(message)); }
};

struct Entry {
  std::string key;
  Origin origin;  ///< Of the key.
  Node value;
};

Node scalar(std::string text, Origin origin);

/// The items of a list. A lone value is a list of one, and nothing, or an empty Lua table, a list of none.
std::span<const Node> items_of(const Node& node);

/// Refuses anything but a mapping, or nothing at all.
std::span<const Entry> entries_of(const Node& node);

/// For "expected ..., but found ...": `"abc"`, `a list`.
std::string describe(const Node& node);

/// On one line, as YAML's flow style has it.
std::string to_flow(const Node& node);

/// Counts what goes into a tree, since aliases, shared tables and parameters can multiply a small file.
class SizeGuard {
 public:
  /// One more value, without those inside it.
  void count(const Origin& origin, std::size_t text_bytes, std::size_t depth);
  /// A copy of a whole tree.
  void count_copy(const Node& tree, const Origin& origin, std::size_t depth);

 private:
  std::size_t values_ = 0;
  std::size_t text_bytes_ = 0;
};

/// Refuses text that is not UTF-8, since it would reach reports and file names garbled.
void require_utf8(std::string_view text, const Origin& origin);

}  // namespace roadtest::dsl
