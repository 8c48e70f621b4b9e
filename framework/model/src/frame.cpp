#include "roadtest/model/frame.hpp"

#include <algorithm>

namespace roadtest {

std::optional<ActorId> Frame::find(std::string_view name) const {
  auto found = std::ranges::find(actor_info, name, &ActorInfo::name);
  if (found == actor_info.end() && !name.empty())
    found = std::ranges::find(actor_info, name, &ActorInfo::role);
  if (found == actor_info.end()) return std::nullopt;
  return id_at<ActorId>(found - actor_info.begin());
}

}  // namespace roadtest
