#include "source_summary.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "roadtest/base/overloaded.hpp"
#include "roadtest/base/text.hpp"

namespace roadtest::render {
namespace {

auto find_sensor(std::vector<CarriedSensor>& sensors, const std::string& name) {
  return std::ranges::find_if(sensors, [&](const CarriedSensor& one) { return one.event.spec.name == name; });
}

void note_attached(std::vector<CarriedSensor>& sensors, const SensorAttached& event, double time) {
  const auto known = find_sensor(sensors, event.spec.name);
  if (known == sensors.end()) {
    sensors.push_back({event, {{.since = time}}});
  } else if (known->attachments.back().until < time) {
    known->attachments.push_back({.since = time});
  } else {
    known->attachments.back().until = infinity;
  }
}

void note_detached(std::vector<CarriedSensor>& sensors, const std::string& name, double time) {
  const auto known = find_sensor(sensors, name);
  if (known == sensors.end()) return;
  Attachment& latest = known->attachments.back();
  latest.until = std::min(latest.until, time);
  if (known->attachments.front().since == time) sensors.erase(known);  // It never had a reading.
}

}  // namespace

double ActorHistory::default_time(const Attachment& attachment) const {
  if (collision && attachment.holds(*collision)) return *collision;
  return (attachment.since + std::max(attachment.since, std::min(attachment.until, last))) / 2;
}

bool is_ego(const ActorInfo& actor) {
  const auto names_ego = [](const std::string& name) {
    return name == "ego" || name == "hero" || name == "ego_vehicle";
  };
  return names_ego(lower_case(actor.name)) || names_ego(lower_case(actor.role));
}

void SourceSummary::observe(const Frame& frame) {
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
          note_attached(actors[index_of(*event.actor)].sensors, sensor, frame.time);
        },
        [&](const SensorDetached& sensor) {
          note_detached(actors[index_of(*event.actor)].sensors, sensor.name, frame.time);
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
