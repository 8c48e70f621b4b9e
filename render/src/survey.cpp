#include "survey.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "roadtest/base/overloaded.hpp"
#include "roadtest/base/text.hpp"

namespace roadtest::render {

bool is_ego(const ActorInfo& actor) {
  const auto names_ego = [](const std::string& name) {
    return name == "ego" || name == "hero" || name == "ego_vehicle";
  };
  return names_ego(lower_case(actor.name)) || names_ego(lower_case(actor.role));
}

void Survey::observe(const Frame& frame) {
  if (frames == 0) start = frame.time;
  if (frames == 1 && frame.time > start) step = std::clamp(frame.time - start, 0.001, 1.0);
  end = frame.time;
  ++frames;

  for (std::size_t i = 0; i < frame.actors.size(); ++i) {
    if (i == actors.size()) actors.push_back({frame.actor_info[i]});
    if (!frame.actors[i].present) continue;
    actors[i].first = actors[i].first.value_or(frame.time);
    actors[i].last = frame.time;
  }

  for (const Event& event : frame.events) {
    const Overloaded note{
        [&](const Collision& collision) {
          for (const std::optional<ActorId> actor : {event.actor, collision.other}) {
            if (actor && !actors[index_of(*actor)].collision) actors[index_of(*actor)].collision = frame.time;
          }
        },
        [&](const SensorAttached& sensor) {
          std::vector<CarriedSensor>& carried = actors[index_of(*event.actor)].sensors;
          const auto has_name = [&](const CarriedSensor& one) {
            return one.event.spec.name == sensor.spec.name;
          };
          if (std::ranges::none_of(carried, has_name)) carried.push_back({sensor, frame.time});
        },
        [&](const AgentFailed& failed) {
          agent_failure = fmt::format("the run ends at {:.2f} s, because the agent of {} failed: {}",
                                      frame.time, frame.info(*event.actor).name, failed.reason);
        },
        [](const auto& /*other*/) {},
    };
    std::visit(note, event.what);
  }
}

}  // namespace roadtest::render
