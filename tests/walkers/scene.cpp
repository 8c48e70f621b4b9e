#include "scene.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "roadtest/walkers/placement.hpp"

namespace roadtest::test {

std::string high_street(const std::string& between) {
  const auto lane = [](int id, std::string_view type, double width) {
    return fmt::format(R"(<lane id="{}" type="{}"><width sOffset="0" a="{}" b="0" c="0" d="0"/></lane>)", id,
                       type, width);
  };
  const auto light = [](int id, double s, int governed) {
    return fmt::format(R"(<signal id="{0}" s="{1}" t="0" dynamic="yes" orientation="{2}" type="1000001">
                          <validity fromLane="{3}" toLane="{3}"/></signal>)",
                       id, s, governed < 0 ? '+' : '-', governed);
  };
  return fmt::format(
      R"(<OpenDRIVE><header revMajor="1" revMinor="6"/><road id="1" length="300" junction="-1">
        <planView><geometry s="0" x="0" y="0" hdg="0" length="300"><line/></geometry></planView>
        <lanes><laneSection s="0"><left>{}{}</left><center><lane id="0" type="none"/></center>
          <right>{}{}{}</right></laneSection></lanes>
        <objects><object id="1" type="crosswalk" s="150" t="0" hdg="0"><outline>
          <cornerLocal u="-2" v="-3.5" z="0"/><cornerLocal u="2" v="-3.5" z="0"/>
          <cornerLocal u="2" v="3.5" z="0"/><cornerLocal u="-2" v="3.5" z="0"/></outline></object></objects>
        <signals>{}{}</signals></road></OpenDRIVE>)",
      lane(2, "sidewalk", 3), lane(1, "driving", 3.5), lane(-1, "driving", 3.5), between,
      lane(between.empty() ? -2 : -3, "sidewalk", 3), light(10, 145, -1), light(11, 155, 1));
}

ActorId Scene::add_walker(Vec2 at, const WalkerOptions& options) {
  const std::string name = fmt::format("walker{}", world.frame().actor_info.size());
  const ActorId walker = world.spawn(name, find_blueprint("walker.pedestrian.0020"), {with_z(at, 0)});
  crowd.add(world, walker, options, Random::stream(1, name));
  return walker;
}

ActorId Scene::send(Vec2 at, Vec2 to, const WalkerOptions& options) {
  const ActorId walker = add_walker(at, options);
  crowd.go_to(world, walker, with_z(to, 0));
  return walker;
}

void Scene::add_walkers(std::size_t count, double cross_factor, std::uint64_t seed) {
  for (const auto& placed :
       place_walkers(town.mesh(), world, count, cross_factor, Random::stream(seed, "all"))) {
    const std::string name = fmt::format("walker{}", world.frame().actor_info.size());
    crowd.add(world, world.spawn(name, *placed.blueprint, placed.pose), placed.options,
              Random::stream(seed, name));
  }
}

ActorId Scene::add_car(Vec2 at, double yaw, double speed) {
  const ActorId car = world.spawn(fmt::format("car{}", world.frame().actor_info.size()),
                                  find_blueprint("vehicle.lincoln.mkz"), {with_z(at, 0), yaw}, speed);
  if (speed > 0) {
    world.apply_control(car, Control{});
    world.hold_speed(car, speed);
  }
  return car;
}

void Scene::hold_lights(LightState state) {
  for (std::size_t i = 0; i < town.map().signals().size(); ++i) {
    if (town.map().signals()[i].kind == SignalKind::light) world.hold_light(id_at<SignalId>(i), state);
  }
}

void Scene::run(double seconds) {
  const double end = world.frame().time + seconds - 1e-6;
  while (world.frame().time < end) {
    before_tick();
    crowd.step(world);
    world.tick();
    for (const Event& event : world.frame().events) events.emplace_back(world.frame().time, event);
    if (judge) judge->observe({world.frame()});
  }
}

std::string Scene::event_names(ActorId actor) const {
  std::string names;
  for (const auto& [time, event] : events) {
    if (event.actor != actor || !std::holds_alternative<WalkerEvent>(event.what)) continue;
    names += fmt::format("{}{}", names.empty() ? "" : " ", kind_name(event));
  }
  return names;
}

double Scene::time_of(WalkerEvent wanted) const {
  for (const auto& [time, event] : events) {
    if (kind_name(event) == name(wanted)) return time;
  }
  return infinity;
}

std::size_t Scene::collisions_with_vehicles() const {
  const auto is_vehicle = [&](std::optional<ActorId> id) {
    return id && world.frame().info(*id).kind == ActorKind::vehicle;
  };
  return std::ranges::count_if(events, [&](const auto& entry) {
    const auto* collision = std::get_if<Collision>(&entry.second.what);
    return collision && (is_vehicle(entry.second.actor) || is_vehicle(collision->other));
  });
}

double distance_off_mesh(const NavMesh& mesh, Vec3 point, Crossing crossing) {
  const auto nearest = mesh.nearest(point, crossing, 1, 4);
  return nearest ? distance(nearest->position.xy(), point.xy()) : infinity;
}

std::string error_message(const std::function<void()>& work) {
  try {
    work();
  } catch (const InputError& error) {
    return error.diagnostic().message;
  }
  return "no error";
}

}  // namespace roadtest::test
