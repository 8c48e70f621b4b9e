#include "roadtest/model/frame.hpp"

#include <algorithm>

namespace roadtest {

std::optional<ActorId> Frame::find(std::string_view name) const {
  auto found = std::ranges::find(cast, name, &ActorInfo::name);
  if (found == cast.end() && !name.empty()) found = std::ranges::find(cast, name, &ActorInfo::role);
  if (found == cast.end()) return std::nullopt;
  return id_at<ActorId>(found - cast.begin());
}

}  // namespace roadtest
