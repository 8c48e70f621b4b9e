#include "csv_rows.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "roadtest/base/text.hpp"
#include "roadtest/geometry/angle.hpp"
#include "roadtest/geometry/sweep.hpp"
#include "roadtest/geometry/units.hpp"
#include "roadtest/trace/sampler.hpp"

namespace roadtest::csv {
namespace {

struct Heading {
  std::string_view name;
  std::array<std::string_view, 3> units;  ///< The accepted spellings of the column's unit.
};

constexpr std::array<std::string_view, 3> metres{"m", "metres", "meters"};
constexpr std::array<Heading, column_count> headings{{{"time", {"s", "sec", "seconds"}},
                                                      {"actor"},
                                                      {"type"},
                                                      {"x", metres},
                                                      {"y", metres},
                                                      {"z", metres},
                                                      {"yaw", {"deg", "degrees", "°"}},
                                                      {"speed", {"m/s", "mps"}},
                                                      {"throttle"},
                                                      {"brake"},
                                                      {"steer"},
                                                      {"length", metres},
                                                      {"width", metres},
                                                      {"role"}}};
constexpr std::array required_columns{Column::time, Column::actor, Column::x, Column::y};

constexpr int max_title_lines = 100;
constexpr double largest_number = 1e10;
constexpr double longest_body = 1000;

std::string_view name_of(Column column) { return headings[index_of(column)].name; }

/// The column that a header's cell names, in any case and with or without a unit in brackets.
std::optional<Column> column_named(std::string_view cell) {
  const std::string word = lower_case(trimmed(cell.substr(0, cell.find_first_of("(["))));
  const auto* found = std::ranges::find(headings, word, &Heading::name);
  return found == headings.end() ? std::nullopt : std::optional(id_at<Column>(found - headings.begin()));
}

std::string unit_in(std::string_view cell) {
  const std::size_t open = cell.find_first_of("([");
  if (open == std::string_view::npos) return "";
  cell.remove_prefix(open + 1);
  return lower_case(trimmed(cell.substr(0, cell.find_first_of(")]"))));
}

bool is_header(const Scanner& row) {
  constexpr std::size_t least_known = 3;
  std::size_t known = 0;
  for (std::size_t i = 0; i < row.cell_count(); ++i) known += column_named(row.cell(i)) ? 1 : 0;
  return known >= least_known;
}

/// True for the usual spellings of a missing value.
bool is_unknown(std::string_view cell) {
  constexpr std::array<std::string_view, 6> words{"nan", "na", "n/a", "#n/a", "null", "none"};
  return std::ranges::find(words, lower_case(cell)) != words.end();
}

/// True for a number such as `1,234`, where the character at index `mark` could be a thousands separator.
bool looks_grouped(std::string_view number, std::size_t mark) {
  const std::size_t first = number.find_first_not_of("+-");
  return number.size() - mark == 4 && mark > first && mark - first <= 3 && number[first] != '0';
}

ActorKind kind_of(std::string_view type) {
  const std::string word = lower_case(type);
  return word.starts_with("walker") || word.starts_with("pedestrian") ? ActorKind::walker
                                                                      : ActorKind::vehicle;
}

}  // namespace

bool jumps(const Row& from, const Row& to) {
  const Vec2 start = from.position.xy();
  const Vec2 end = to.position.xy();
  const double seconds = to.time - from.time;
  if (from.speed && to.speed)
    return teleported(start, end, seconds, std::abs(*from.speed), std::abs(*to.speed));
  return is_jump(with_z(start, 0), with_z(end, 0), seconds);
}

Rows::Rows(TextFile file) : scanner_(std::move(file)) {
  find_header();
  read_header();
  first_row_ = scanner_.place();
}

/// Finds the header row, and with it the delimiter. Title rows and notes may precede the header.
void Rows::find_header() {
  const Scanner::Place start = scanner_.place();
  for (const char delimiter : {',', ';', '\t', '|'}) {
    scanner_.restart(start, delimiter);
    while (scanner_.place().line <= max_title_lines && scanner_.next()) {
      if (is_header(scanner_)) return;
    }
  }
  throw InputError({.file = name()},
                   fmt::format("this is neither one of roadtest's traces nor a CARLA recording, and it lacks "
                               "the header of a CSV log: {}",
                               header_row));
}

void Rows::read_header() {
  width_ = scanner_.cell_count();
  for (std::size_t i = 0; i < width_; ++i) {
    const std::optional<Column> column = column_named(scanner_.cell(i));
    if (!column) continue;
    const Heading& heading = headings[index_of(*column)];
    if (std::exchange(cells_[index_of(*column)], i)) {
      throw InputError(scanner_.position(i), fmt::format("the column \"{}\" comes twice", heading.name));
    }
    const std::string unit = unit_in(scanner_.cell(i));
    if (!unit.empty() && !heading.units[0].empty() && std::ranges::count(heading.units, unit) == 0) {
      throw InputError(scanner_.position(i),
                       fmt::format("{} must be in {}, not in {}", heading.name, heading.units[0], unit));
    }
  }
  for (const Column column : required_columns) {
    if (cells_[index_of(column)]) continue;
    throw InputError(scanner_.position(0), fmt::format("the header has no column \"{}\"; a log needs time, "
                                                       "actor, x and y",
                                                       name_of(column)));
  }
}

std::optional<Row> Rows::next() {
  while (scanner_.next()) {
    const bool is_note = scanner_.cell(0).starts_with('#') && !parse_number(text(Column::x));
    if (scanner_.cell_count() == 0 || is_note) continue;
    check_shape();
    const std::optional<double> yaw = number(Column::yaw);
    const std::optional<double> z = number(Column::z);
    return Row{.time = required(Column::time),
               .position = {required(Column::x), required(Column::y), z.value_or(0)},
               .yaw = yaw ? std::optional(wrapped(from_degrees(*yaw))) : std::nullopt,
               .speed = number(Column::speed),
               .control = read_control(),
               .half_size = read_half_size(),
               .actor = read_actor(),
               .line = scanner_.line(),
               .has_z = z.has_value()};
  }
  if (ambiguity_ && decimal_mark_ == '\0') throw InputError(*ambiguity_);
  return std::nullopt;
}

void Rows::check_shape() const {
  const auto refuse = [&](std::size_t cell, std::string message) {
    throw InputError(scanner_.position(cell), std::move(message));
  };
  if (scanner_.unclosed()) refuse(scanner_.cell_count() - 1, "this quote is never closed");
  if (scanner_.cut_before(width_)) refuse(width_, "the file ends in the middle of this row");
  if (scanner_.cell_count() > width_) {
    refuse(width_,
           fmt::format("this row has {} cells, and the header has {}", scanner_.cell_count(), width_));
  }
}

std::uint32_t Rows::read_actor() {
  const std::string_view actor = cell_text(text(Column::actor));
  if (actor.empty()) throw error(Column::actor, "is empty");
  auto found = actor_named_.find(actor);
  if (found == actor_named_.end()) {
    found = actor_named_.emplace(actor, static_cast<std::uint32_t>(actors_.size())).first;
    actors_.push_back({.name = std::string(actor)});
  }
  ActorInfo& info = actors_[found->second];
  read_role(info);
  if (info.blueprint.empty()) {
    info.blueprint = cell_text(text(Column::type));
    info.kind = kind_of(info.blueprint);
  }
  if (info.half_size == Vec3{}) info.half_size = with_z(read_half_size().value_or(Vec2{}), 0);
  return found->second;
}

std::optional<Vec2> Rows::read_half_size() {
  const double length = number(Column::length, 0, longest_body).value_or(0);
  const double width = number(Column::width, 0, longest_body).value_or(0);
  return length > 0 && width > 0 ? std::optional(Vec2{length / 2, width / 2}) : std::nullopt;
}

void Rows::read_role(ActorInfo& info) const {
  const std::string_view role = cell_text(text(Column::role));
  if (role.empty() || role == info.role) return;
  if (info.role.empty() || is_unknown(info.role)) {
    info.role = role;
  } else if (!is_unknown(role)) {
    throw error(
        Column::role,
        fmt::format(R"(differs from the role "{}" that "{}" has in another row; an actor has one role)",
                    info.role, info.name));
  }
}

std::optional<Control> Rows::read_control() {
  const std::optional<double> throttle = number(Column::throttle, 0, 1);
  const std::optional<double> brake = number(Column::brake, 0, 1);
  const std::optional<double> steer = number(Column::steer, -1, 1);
  if (!throttle || !brake || !steer) return std::nullopt;
  return Control{.throttle = *throttle, .brake = *brake, .steer = *steer};
}

std::string_view Rows::text(Column column) const {
  const std::optional<std::size_t> cell = cells_[index_of(column)];
  return cell ? scanner_.cell(*cell) : std::string_view();
}

std::optional<double> Rows::number(Column column) {
  const std::string_view cell = text(column);
  if (cell.empty()) return std::nullopt;
  std::optional<double> value = parse_number(cell);
  const char mark = value ? '.' : ',';
  if (!value) {
    if (is_unknown(cell)) return std::nullopt;
    std::string pointed(cell);
    std::ranges::replace(pointed, ',', '.');
    value = parse_number(pointed);
  }
  if (!value) throw error(column, "is not a plain number; leave out units and thousands separators");
  if (std::abs(*value) > largest_number) throw error(column, "is beyond the limit of 1e10");
  if (mark != decimal_mark_) note_decimal_mark(column, mark);
  return value;
}

/// Checks that the file uses only one decimal mark, so that a thousands separator is never read as one.
void Rows::note_decimal_mark(Column column, char mark) {
  const std::size_t at = text(column).find(mark);
  if (at == std::string_view::npos) return;
  if (decimal_line_ != 0 && (decimal_mark_ != '\0' || mark == '.')) {
    throw error(column, fmt::format("has \"{}\" where line {} has the other decimal mark; use one of them, "
                                    "and no thousands separators",
                                    mark, decimal_line_));
  }
  if (decimal_line_ == 0) decimal_line_ = scanner_.line();
  if (mark == '.' || scanner_.delimiter() != ',' || !looks_grouped(text(column), at)) {
    decimal_mark_ = mark;
  } else if (!ambiguity_) {
    ambiguity_ = error(column, "may have a decimal comma or a thousands separator; use a decimal point");
  }
}

std::optional<double> Rows::number(Column column, double low, double high) {
  const std::optional<double> value = number(column);
  if (value && (*value < low || *value > high)) {
    throw error(column, fmt::format("is not from {} to {}", low, high));
  }
  return value;
}

double Rows::required(Column column) {
  const std::optional<double> value = number(column);
  if (!value) throw error(column, "must be known in every row");
  return *value;
}

InputError Rows::error(Column column, std::string_view complaint) const {
  const std::string_view cell = text(column);
  const std::string shown = cell.empty() ? "" : fmt::format(" \"{:.40}\"", cell);
  return {scanner_.position(*cells_[index_of(column)]),
          fmt::format("{}{} {}", name_of(column), shown, complaint)};
}

}  // namespace roadtest::csv
