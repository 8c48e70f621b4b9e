#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "csv.hpp"
#include "roadtest/base/id.hpp"
#include "roadtest/model/actor.hpp"

/// The rows of a CSV trace.
namespace roadtest::csv {

inline constexpr std::string_view header_row =
    "time,actor,type,x,y,z,yaw,speed,throttle,brake,steer,length,width";

/// The columns of `header_row`, and `role`, which is read but never written.
enum class Column : std::uint8_t {
  time,
  actor,
  type,
  x,
  y,
  z,
  yaw,
  speed,
  throttle,
  brake,
  steer,
  length,
  width,
  role
};
inline constexpr std::size_t column_count = index_of(Column::role) + 1;

/// One actor at one time, in the units of Frames.
struct Row {
  double time = 0;
  Vec3 position;
  std::optional<double> yaw;
  std::optional<double> speed;
  std::optional<Control> control;
  std::optional<Vec2> half_size;
  std::uint32_t actor = 0;  ///< An index into `Rows::actors`.
  int line = 0;
  bool has_z = false;
};

/// True if an actor was teleported between two of its rows. Heights are left out, since they may be missing.
bool jumps(const Row& from, const Row& to);

class Rows {
 public:
  /// Finds the header row. Throws InputError if there is none, as `next` does for a bad row.
  explicit Rows(TextFile file);

  const std::string& name() const { return scanner_.name(); }
  /// The actors read so far, each with the first type and the first length and width that its rows give.
  const std::vector<ActorInfo>& actors() const { return actors_; }

  std::optional<Row> next();
  void rewind() { scanner_.restart(first_row_, scanner_.delimiter()); }

 private:
  void find_header();
  void read_header();
  void check_shape() const;
  std::uint32_t read_actor();
  void read_role(ActorInfo& info) const;
  std::optional<Control> read_control();
  std::optional<Vec2> read_half_size();

  std::string_view text(Column column) const;
  std::optional<double> number(Column column);
  std::optional<double> number(Column column, double low, double high);
  double required(Column column);
  void note_decimal_mark(Column column, char mark);
  InputError error(Column column, std::string_view complaint) const;

  Scanner scanner_;
  Scanner::Place first_row_;
  std::array<std::optional<std::size_t>, column_count>
      cells_;  ///< Each Column's cell index, if the header has it.
  std::size_t width_ = 0;

  char decimal_mark_ = '\0';  ///< Zero until a number has shown which decimal mark the file uses.
  int decimal_line_ = 0;
  std::optional<InputError>
      ambiguity_;  ///< The error for a number like `1,234`; thrown at the end if the decimal mark is unknown.

  std::vector<ActorInfo> actors_;
  std::map<std::string, std::uint32_t, std::less<>> actor_named_;
};

}  // namespace roadtest::csv
