#include "sensor_choice.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "roadtest/base/text.hpp"
#include "roadtest/dsl/parse_sensor.hpp"
#include "stock_sensors.hpp"

namespace roadtest::render {
namespace {

/// Ends a message about what a source lacks, which may come later in a run that was stopped.
std::string so_far(const SourceSummary& summary) {
  return summary.is_partial ? fmt::format(" by {:.2f} s", summary.end) : "";
}

ActorId find_actor(const SourceSummary& summary, const std::string& name) {
  auto found = std::ranges::find(summary.actors, name, [](const ActorHistory& one) { return one.info.name; });
  if (found == summary.actors.end())
    found = std::ranges::find(summary.actors, name, [](const ActorHistory& one) { return one.info.role; });
  if (found == summary.actors.end()) {
    std::vector<std::string> names;
    for (const ActorHistory& actor : summary.actors) {
      names.push_back(actor.info.name);
      if (is_ego(actor.info) && !actor.info.role.empty()) names.push_back(actor.info.role);
    }
    throw InputError({.file = "--actor"}, fmt::format("there is no actor \"{}\"{}{}", name, so_far(summary),
                                                      suggestion(name, names)));
  }
  if (!found->first)
    throw InputError({.file = "--actor"}, fmt::format("\"{}\" never appears{}", name, so_far(summary)));
  return id_at<ActorId>(found - summary.actors.begin());
}

/// The actors that ever appear: the ego, then those with sensors, then vehicles, walkers and props. Of each
/// kind, the background traffic comes last.
std::vector<ActorId> ranked_actors(const SourceSummary& summary) {
  std::vector<ActorId> actors;
  for (std::size_t i = 0; i < summary.actors.size(); ++i) {
    if (summary.actors[i].first) actors.push_back(id_at<ActorId>(i));
  }
  if (actors.empty()) throw InputError("there is no actor to carry a sensor" + so_far(summary));
  std::ranges::stable_sort(actors, {}, [&](ActorId id) {
    const ActorHistory& actor = summary.actors[index_of(id)];
    return std::tuple(!is_ego(actor.info), actor.sensors.empty(), actor.info.kind,
                      actor.info.name.starts_with("traffic."));
  });
  return actors;
}

/// A log may give no sizes, and its actors then count as cars.
ActorInfo with_size(ActorInfo actor) {
  if (actor.half_size.z > 0) return actor;
  actor.half_size = {2.4, 1, 0.75};
  actor.box_centre = {0, 0, 0.75};
  return actor;
}

InputError unknown_sensor(const std::string& word, const SourceSummary& summary,
                          std::span<const ActorId> actors) {
  std::vector<std::string> known;
  for (const ActorId actor : actors) {
    for (const CarriedSensor& sensor : summary.actors[index_of(actor)].sensors)
      known.push_back(sensor.event.spec.name);
  }
  for (const SensorOptions& stock : stock_sensors(summary.step)) known.emplace_back(type_name(stock));
  const std::string lack =
      actors.size() == 1 ? fmt::format("\"{}\" has no sensor", summary.actors[index_of(actors[0])].info.name)
                         : "no actor has a sensor";
  return {{.file = "--sensor"},
          fmt::format("{} \"{}\"{}{}", lack, word, so_far(summary), suggestion(word, known))};
}

}  // namespace

SensorChoice::SensorChoice(const RenderOptions& options, Target target, TownCache& towns)
    : actor_(options.actor), view_(options.view), target_(std::move(target)), towns_(towns) {
  (trimmed(options.sensor).starts_with('{') ? yaml_ : word_) = options.sensor;
  if (view_.empty()) return;
  const std::vector<std::string> views{"chase", "top"};
  if (std::ranges::count(views, view_) == 0)
    throw InputError({.file = "--view"},
                     fmt::format("unknown view \"{}\"{}", view_, suggestion(view_, views)));
  if (target_.format() != Format::png)
    throw InputError({.file = "--view"}, "a view is a camera's, so the output must be a .png or an .apng");
}

ChosenSensor SensorChoice::in(const Source& source) const {
  const SourceSummary& summary = source.summary;
  const std::vector<ActorId> actors =
      actor_.empty() ? ranked_actors(summary) : std::vector{find_actor(summary, actor_)};
  std::optional<ChosenSensor> chosen = find_carried(summary, actors);
  if (!chosen) {
    const ActorHistory& actor = summary.actors[index_of(actors.front())];
    chosen = {actors.front(),
              {new_sensor(with_size(actor.info), summary, actors), source.seed, summary.step}};
  }
  const ActorHistory& actor = summary.actors[index_of(chosen->actor)];
  if (!view_.empty()) {
    chosen->sensor.spec.mount = (view_ == "top" ? top_mount : chase_mount)(with_size(actor.info));
    chosen->is_carried = false;
    chosen->attachment = {};
  }
  chosen->attachment.since =
      chosen->is_carried ? std::max(chosen->attachment.since, *actor.first) : *actor.first;
  target_.require_to_hold(chosen->sensor.spec.options);
  return *chosen;
}

/// The actor's first sensor that has the word as its name or else as its type, or with no word fits the
/// output.
const CarriedSensor* SensorChoice::carried_by(const ActorHistory& actor, bool by_name) const {
  const auto found = std::ranges::find_if(actor.sensors, [&](const CarriedSensor& sensor) {
    const SensorSpec& spec = sensor.event.spec;
    if (word_.empty()) return target_.can_hold(spec.options);
    return word_ == (by_name ? spec.name : type_name(spec.options));
  });
  return found == actor.sensors.end() ? nullptr : &*found;
}

std::optional<ChosenSensor> SensorChoice::find_carried(const SourceSummary& summary,
                                                       std::span<const ActorId> actors) const {
  if (!yaml_.empty() || (word_.empty() && !view_.empty())) return std::nullopt;
  for (const bool by_name : {true, false}) {
    for (const ActorId actor : actors) {
      if (const CarriedSensor* sensor = carried_by(summary.actors[index_of(actor)], by_name))
        return ChosenSensor{actor, sensor->event, true, sensor->attachments.front()};
    }
  }
  return std::nullopt;
}

SensorSpec SensorChoice::new_sensor(const ActorInfo& actor, const SourceSummary& summary,
                                    std::span<const ActorId> actors) const {
  const auto parse = [&](std::string_view text) {
    return parse_sensor("--sensor", text, actor, summary.step, towns_);
  };
  if (!yaml_.empty()) {
    SensorSpec spec = parse(yaml_);
    if (!view_.empty() && spec.mount != parse(type_name(spec.options)).mount)
      throw InputError({.file = "--view"}, "a view places the camera, so --sensor may not");
    return spec;
  }
  for (const SensorOptions& stock : stock_sensors(summary.step)) {
    if (word_.empty() ? target_.can_hold(stock) : word_ == type_name(stock))
      return {.options = stock, .mount = parse(type_name(stock)).mount};
  }
  throw unknown_sensor(word_, summary, actors);
}

}  // namespace roadtest::render
