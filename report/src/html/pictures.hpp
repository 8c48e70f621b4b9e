#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>

#include "html/replay_data.hpp"
#include "roadtest/model/town_view.hpp"

namespace roadtest::html {

/// Renders the cases' camera shots, within one page's budget of bytes and of work. As that is spent, a case
/// gets one small picture, and then none.
class Pictures {
 public:
  /// The JSON for page/cameras.js, with pictures of at most `bytes` in all. Empty if the runs have no camera
  /// to show. `town` may be null only if they have no shots.
  std::optional<std::string> encode(const TownView* town, std::span<const ReplayData> runs,
                                    std::size_t bytes);

 private:
  /// The share of the budget that is spent.
  double spent() const;

  std::size_t bytes_ = 0;
  std::size_t count_ = 0;
  double rendered_pixels_ = 0;
};

}  // namespace roadtest::html
