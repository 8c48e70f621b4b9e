// Traffic lights and signs, as an episode's actors.

#include <algorithm>

#include <fmt/core.h>

#include "roadtest/carla/episode.hpp"
#include "roadtest/geometry/units.hpp"

namespace roadtest::carla {

void Episode::add_signs() {
  std::map<JunctionId, std::uint32_t> poles;
  for (const SignPost& post : town().derived<SignPosts>().all) {
    Sign sign{&post, town().map().signal(post.signal).kind == SignalKind::light};
    if (const auto junction = sign.is_light ? world().junction_of(post.signal) : std::nullopt)
      sign.pole_index = poles[*junction]++;
    add({.description = {post.type_id},
         .mount = post.mount,
         .box_centre = transform_of(post.mount).to_local(post.trigger_centre),
         .half_size = post.trigger_half_size,
         .tags = {sign.is_light ? Tag::traffic_light : Tag::traffic_sign},
         .part = sign});
  }
}

/// Of the actors for one signal, the one whose trigger is nearest. 0 if the signal is no light.
Id Episode::nearest_light(SignalId signal, Vec3 point) const {
  if (town().map().signal(signal).kind != SignalKind::light) return 0;
  const std::vector<SignPost>& all = town().derived<SignPosts>().all;
  const auto posts = std::ranges::equal_range(all, signal, {}, &SignPost::signal);
  const auto nearest = std::ranges::min_element(
      posts, {}, [&](const SignPost& post) { return distance(post.trigger_centre, point); });
  return spectator() + 1 + static_cast<Id>(nearest - all.begin());
}

SignalId Episode::signal_of(Id light) const {
  const Actor& found = actor(light);
  if (found.sign() == nullptr || !found.sign()->is_light)
    throw Refused(fmt::format("actor {} is a {}, not a traffic light", light, found.description.id));
  return found.sign()->post->signal;
}

LightStatus Episode::status_of_light(const Sign& light) const {
  const SignalId signal = light.post->signal;
  return {.state = world().frame().light(signal),
          .times = world().light_times(signal),
          .elapsed = world().time_in_stage(signal),
          .is_frozen = world().time_to_change(signal) == infinity};
}

std::vector<Id> Episode::light_group(Id light) const {
  const std::optional<JunctionId> junction = world().junction_of(signal_of(light));
  if (!junction) return {light};
  std::vector<Id> group;
  for (const auto& [id, other] : others_) {
    const Sign* sign = other.sign();
    if (sign != nullptr && sign->is_light && world().junction_of(sign->post->signal) == junction)
      group.push_back(id);
  }
  return group;
}

void Episode::reset_all_lights() {
  for (const auto& [id, other] : others_) {
    if (other.sign() != nullptr && other.sign()->is_light) world().restart_cycle(other.sign()->post->signal);
  }
}

}  // namespace roadtest::carla
