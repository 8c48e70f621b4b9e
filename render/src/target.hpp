#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "roadtest/model/sensor_spec.hpp"
#include "roadtest/render/render.hpp"

namespace roadtest::render {

enum class Format : std::uint8_t { png, ply, csv };

/// How readings are shared out among files.
enum class Layout : std::uint8_t {
  single,     ///< One reading in one file.
  sequence,   ///< A numbered file for each reading.
  animation,  ///< Many pictures in one file.
  table,      ///< One reading or many, as rows of one file.
};

/// What the output's name and the options' times ask for.
class Target {
 public:
  /// Throws InputError for an unknown extension, and for times that contradict each other or the name.
  Target(std::filesystem::path file, const RenderOptions& options);

  Format format() const { return format_; }
  Layout layout() const { return layout_; }
  /// A sequence's files count from 0. Any other layout has one file.
  std::filesystem::path file(std::size_t number = 0) const;

  bool can_hold(const SensorOptions& sensor) const;
  /// Throws InputError, which names the right extension, unless `can_hold`.
  void require_to_hold(const SensorOptions& sensor) const;
  /// Throws InputError if so many readings of this sensor are past a limit.
  void require_room(std::size_t readings, const SensorOptions& sensor) const;

 private:
  void parse_name();

  std::filesystem::path file_;
  Format format_;
  Layout layout_ = Layout::single;
  std::string prefix_;  ///< The file's name up to its number, or all of it, with `%` for each `%%`.
  std::string suffix_;
  int digits_ = 0;  ///< The number's least width; 0 if the name has none.
};

}  // namespace roadtest::render
