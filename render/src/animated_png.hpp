#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>
#include <string_view>

#include "roadtest/sensors/image.hpp"

namespace roadtest::render {

/// Streams an animated PNG that loops for ever. A viewer that knows only PNG shows its first frame.
class AnimatedPng {
 public:
  /// Exactly `frames` images must follow, all of one size.
  AnimatedPng(std::ostream& out, std::size_t frames) : out_(out), frames_(frames) {}

  /// The image is shown from `time` until the next one's.
  void add(const Image& image, double time);
  /// The last image is shown for as long as the one before it.
  void finish();

 private:
  void write_held_frame();
  void write_chunk(std::string_view type, std::string_view data);

  std::ostream& out_;
  std::size_t frames_;
  std::string held_;  ///< The PNG file of the latest image, whose delay is not yet known.
  double held_milliseconds_ = 0;
  std::uint16_t delay_ = 100;   ///< In milliseconds.
  std::uint32_t sequence_ = 0;  ///< Numbers the `fcTL` and `fdAT` chunks.
};

}  // namespace roadtest::render
