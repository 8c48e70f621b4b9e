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
std::string so_far(const Survey& survey) {
  return survey.is_partial ? fmt::format(" by {:.2f} s", survey.end) : "";
}

ActorId find_actor(const Survey& survey, const std::string& name) {
  auto found = std::ranges::find(survey.actors, name, [](const ActorHistory& one) { return one.info.name; });
  if (found == survey.actors.end())
    found = std::ranges::find(survey.actors, name, [](const ActorHistory& one) { return one.info.role; });
  if (found == survey.actors.end()) {
    std::vector<std::string> names;
    for (const ActorHistory& actor : survey.actors) {
      names.push_back(actor.info.name);
      if (is_ego(actor.info) && !actor.info.role.empty()) names.push_back(actor.info.role);
    }
    throw InputError({.file = "--actor"}, fmt::format("there is no actor \"{}\"{}{}", name, so_far(survey),
                                                      suggestion(name, names)));
  }
  if (!found->first)
    throw InputError({.file = "--actor"}, fmt::format("\"{}\" never appears{}", name, so_far(survey)));
  return id_at<ActorId>(found - survey.actors.begin());
}

/// The actors that ever appear: the ego, then those with sensors, then vehicles, walkers and props. Of each
/// kind, the background traffic comes last.
std::vector<ActorId> ranked_actors(const Survey& survey) {
  std::vector<ActorId> actors;
  for (std::size_t i = 0; i < survey.actors.size(); ++i) {
    if (survey.actors[i].first) actors.push_back(id_at<ActorId>(i));
  }
  if (actors.empty()) throw InputError("there is no actor to carry a sensor" + so_far(survey));
  std::ranges::stable_sort(actors, {}, [&](ActorId id) {
    const ActorHistory& actor = survey.actors[index_of(id)];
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

InputError unknown_sensor(const std::string& word, const Survey& survey, std::span<const ActorId> actors) {
  std::vector<std::string> known;
  for (const ActorId actor : actors) {
    for (const CarriedSensor& sensor : survey.actors[index_of(actor)].sensors)
      known.push_back(sensor.event.spec.name);
  }
  for (const SensorOptions& stock : stock_sensors(survey.step)) known.emplace_back(type_name(stock));
  const std::string lack =
      actors.size() == 1 ? fmt::format("\"{}\" has no sensor", survey.actors[index_of(actors[0])].info.name)
                         : "no actor has a sensor";
  return {{.file = "--sensor"},
          fmt::format("{} \"{}\"{}{}", lack, word, so_far(survey), suggestion(word, known))};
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
  const Survey& survey = source.survey;
  const std::vector<ActorId> actors =
      actor_.empty() ? ranked_actors(survey) : std::vector{find_actor(survey, actor_)};
  std::optional<ChosenSensor> chosen = find_carried(survey, actors);
  if (!chosen) {
    const ActorHistory& actor = survey.actors[index_of(actors.front())];
    chosen = {actors.front(), {new_sensor(with_size(actor.info), survey, actors), source.seed, survey.step}};
  }
  const ActorHistory& actor = survey.actors[index_of(chosen->actor)];
  if (!view_.empty()) {
    chosen->sensor.spec.mount = (view_ == "top" ? top_mount : chase_mount)(with_size(actor.info));
    chosen->is_carried = false;
  }
  chosen->since = chosen->is_carried ? std::max(chosen->since, *actor.first) : *actor.first;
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

std::optional<ChosenSensor> SensorChoice::find_carried(const Survey& survey,
                                                       std::span<const ActorId> actors) const {
  if (!yaml_.empty() || (word_.empty() && !view_.empty())) return std::nullopt;
  for (const bool by_name : {true, false}) {
    for (const ActorId actor : actors) {
      if (const CarriedSensor* sensor = carried_by(survey.actors[index_of(actor)], by_name))
        return ChosenSensor{actor, sensor->event, true, sensor->since};
    }
  }
  return std::nullopt;
}

SensorSpec SensorChoice::new_sensor(const ActorInfo& actor, const Survey& survey,
                                    std::span<const ActorId> actors) const {
  if (!yaml_.empty()) {
    const auto parse = [&](std::string_view text) {
      return parse_sensor("--sensor", text, actor, survey.step, towns_);
    };
    SensorSpec spec = parse(yaml_);
    if (!view_.empty() && spec.mount != parse(type_name(spec.options)).mount)
      throw InputError({.file = "--view"}, "a view places the camera, so --sensor may not");
    return spec;
  }
  for (const SensorOptions& stock : stock_sensors(survey.step)) {
    if (word_.empty() ? target_.can_hold(stock) : word_ == type_name(stock))
      return {.options = stock, .mount = {stock_position(stock, actor)}};
  }
  throw unknown_sensor(word_, survey, actors);
}

}  // namespace roadtest::render
