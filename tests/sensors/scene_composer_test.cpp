#include <set>
#include <tuple>

#include <gtest/gtest.h>

#include "roadtest/base/random.hpp"
#include "roadtest/sensors/town_scene.hpp"
#include "street_frame.hpp"
#include "yard.hpp"

namespace roadtest::scene_composer_test {
namespace {

using namespace street_frame;

constexpr ActorId first{};
constexpr LampMask head_and_tail = mask_of(Lamp::head) | mask_of(Lamp::tail);

std::vector<Instance> actors_in(const Scene& scene) {
  std::vector<Instance> actors = scene.instances;
  std::erase_if(actors, [](const Instance& instance) { return !instance.actor; });
  return actors;
}

AppearanceState switched(std::initializer_list<LampSet> lamps, std::string_view weather = "ClearNoon") {
  AppearanceState appearance = without_scenery();
  appearance.apply({std::nullopt, find_weather(weather)});
  for (const LampSet& lamp : lamps) appearance.apply({first, lamp});
  return appearance;
}

LampMask lit_lamps(const AppearanceState& appearance, Control control = {}, double time = 0) {
  Frame frame = frame_of(info_of(lincoln));
  frame.actors[0].control = control;
  frame.time = time;
  return SceneComposer(street()).compose(frame, appearance).instances.back().lit;
}

double height_of_feet(const Frame& frame) {
  SceneComposer composer(street());
  const Instance& actor = composer.compose(frame, without_scenery()).instances.back();
  return actor.transform.to_parent(actor.mesh->bounds.low).z;
}

/// The pixels that are much brighter in `after`, on the left and on the right, and their summed colour.
struct Glow {
  int left = 0;
  int right = 0;
  int red = 0;
  int green = 0;
};

Glow glow_between(const Image& before, const Image& after) {
  Glow glow;
  for (int y = 0; y < after.height; ++y) {
    for (int x = 0; x < after.width; ++x) {
      const Pixel pixel = after.at(x, y);
      if (std::max(pixel.r - before.at(x, y).r, pixel.g - before.at(x, y).g) < 40) continue;
      ++(2 * x < after.width ? glow.left : glow.right);
      glow.red += pixel.r;
      glow.green += pixel.g;
    }
  }
  return glow;
}

TEST(SceneComposer, GivesTheLayersTheWeatherAndTheTime) {
  const auto& town = street().derived<TownScene>();
  SceneComposer composer(street());
  EXPECT_EQ(composer.compose({}, {}).layers, (std::vector{&town.roads(), &town.scenery()}));
  const Scene& scene = composer.compose({.time = 2.5}, switched({}, "WetSunset"));
  EXPECT_EQ(scene.layers, std::vector{&town.roads()});
  EXPECT_EQ(scene.weather, find_weather("WetSunset"));
  EXPECT_EQ(scene.time, 2.5);
}

TEST(SceneComposer, DrawsThePresentActorsThatSensorsMaySee) {
  Frame frame;
  for (int i = 0; i < 4; ++i) add_actor(frame, info_of(lincoln), on_road).velocity = {1.0 * i, 0, 0};
  frame.actors[1].present = false;
  AppearanceState appearance = without_scenery();
  appearance.apply({first, VisibilitySet{.graphics = false}});
  appearance.apply({ActorId{2}, VisibilitySet{.sensors = false}});
  SceneComposer composer(street());
  const std::vector<Instance> actors = actors_in(composer.compose(frame, appearance));
  ASSERT_EQ(actors.size(), 2);
  EXPECT_EQ(actors[0].id, 1);
  EXPECT_EQ(actors[1].id, 4);
  EXPECT_EQ(actors[1].actor, ActorId{3});
  EXPECT_EQ(actors[1].velocity, (Vec3{3, 0, 0}));
}

TEST(SceneComposer, ACarThatClimbsHasItsNoseUp) {
  Frame frame = frame_of(info_of(lincoln));
  frame.actors[0].pose.pitch = from_degrees(-30);
  frame.actors[0].pose.yaw = from_degrees(90);
  const Transform body = SceneComposer(street()).compose(frame, without_scenery()).instances.back().transform;
  EXPECT_LT(distance(body.to_parent({2, 0, 0}), on_road + Vec3{0, std::sqrt(3.0), 1}), 1e-9);
}

TEST(SceneComposer, AColourFollowsFromTheNameUnlessItIsSet) {
  Frame frame;
  for (int i = 0; i < 40; ++i) add_actor(frame, info_of(lincoln, std::to_string(i % 39)), on_road);
  SceneComposer composer(street());
  AppearanceState appearance = without_scenery();
  appearance.apply({ActorId{5}, PaintSet{{1, 2, 3}}});
  const std::vector<Instance> cars = actors_in(composer.compose(frame, appearance));
  std::set<std::tuple<int, int, int>> colours;
  for (const Instance& car : cars) colours.emplace(car.paint.r, car.paint.g, car.paint.b);
  EXPECT_GT(colours.size(), 7);
  EXPECT_EQ(cars[0].paint, cars[39].paint);
  EXPECT_EQ(cars[5].paint, (Colour{1, 2, 3}));
}

TEST(SceneComposer, PaintShowsOnABodyACoatAndAProp) {
  for (const std::string_view id : {lincoln, {"walker.pedestrian.0001"}, {"static.prop.box"}}) {
    const ActorInfo info = info_of(id);
    AppearanceState appearance = without_scenery();
    appearance.apply({first, PaintSet{{255, 0, 255}}});
    SceneComposer composer(street());
    const Scene& scene = composer.compose(
        frame_of(info, on_road + Vec3{0, 0, info.half_size.z - info.box_centre.z}), appearance);
    const Image image =
        yard::picture(scene, {.width = 32, .height = 32}, {on_road + Vec3{0, -2, 1}, 0, pi / 2});
    EXPECT_GT(std::ranges::count_if(image.pixels, [](Pixel p) { return p.r > 2 * p.g && p.b > 2 * p.g; }), 4)
        << id;
  }
}

TEST(SceneComposer, LampsFollowTheControlAndTheDarkness) {
  EXPECT_EQ(lit_lamps(switched({})), 0);
  EXPECT_EQ(lit_lamps(switched({}), {.brake = 0.2}), mask_of(Lamp::brake));
  EXPECT_EQ(lit_lamps(switched({}), {.reverse = true}), mask_of(Lamp::reverse));
  EXPECT_EQ(lit_lamps(switched({}, "ClearNight")), head_and_tail);
  SceneComposer composer(street());
  const Frame walker = frame_of(info_of("walker.pedestrian.0001"));
  EXPECT_EQ(composer.compose(walker, switched({}, "ClearNight")).instances.back().lit, 0);
}

TEST(SceneComposer, AVehicleThatNobodyDrivesHasNoBrakeLamps) {
  constexpr Control parked{.brake = 1, .hand_brake = true};
  EXPECT_EQ(lit_lamps(switched({}), parked), 0);
  EXPECT_EQ(lit_lamps(switched({{"brakeLights", LampMode::on}}), parked), mask_of(Lamp::brake));
  EXPECT_EQ(lit_lamps(switched({}), {.brake = 1}), mask_of(Lamp::brake));
  EXPECT_EQ(lit_lamps(switched({}), {.brake = 0.5, .hand_brake = true}), mask_of(Lamp::brake));
}

TEST(SceneComposer, ASwitchOverridesOnlyItsOwnLamp) {
  using enum LampMode;
  EXPECT_EQ(lit_lamps(switched({{"brakeLights", off}}, "ClearNight"), {.brake = 1}), head_and_tail);
  EXPECT_EQ(lit_lamps(switched({{"lowBeam", off}}, "ClearNight"), {.brake = 1}), mask_of(Lamp::brake));
  EXPECT_EQ(lit_lamps(switched({{"highBeam", off}}, "ClearNight")), head_and_tail);
  EXPECT_EQ(lit_lamps(switched({{"highBeam", on}, {"lowBeam", off}})), head_and_tail);
  EXPECT_EQ(lit_lamps(switched({{"fogLightsRear", on}})), mask_of(Lamp::tail));
  EXPECT_EQ(lit_lamps(switched({{"reversingLights", on}})), mask_of(Lamp::reverse));
  EXPECT_EQ(lit_lamps(switched({{"licensePlateIllumination", on}})), 0);
}

TEST(SceneComposer, IndicatorsAndFlashingLampsBlink) {
  const AppearanceState appearance = switched({{"warningLights", LampMode::on},
                                               {"specialPurposeLights", LampMode::flashing},
                                               {"lowBeam", LampMode::on}});
  constexpr LampMask blinking =
      mask_of(Lamp::left_indicator) | mask_of(Lamp::right_indicator) | mask_of(Lamp::beacon);
  for (const double time : {-0.7, 0.1, 80.1}) {
    EXPECT_EQ(lit_lamps(appearance, {}, time), head_and_tail | blinking);
    EXPECT_EQ(lit_lamps(appearance, {}, time + 0.4), head_and_tail);
  }
}

TEST(SceneComposer, EachLampShinesAtItsOwnEndAndSide) {
  for (const std::string_view id : {"vehicle.dodge.charger_police", "vehicle.mitsubishi.fusorosa",
                                    "vehicle.carlamotors.carlacola", "vehicle.yamaha.yzf"}) {
    SCOPED_TRACE(id);
    const Frame frame = frame_of(info_of(id));
    const Vec3 half = frame.actor_info[0].half_size;
    SceneComposer composer(street());
    const auto glow = [&](const char* lamp, double end) {
      const Mount mount{on_road + Vec3{end * (half.x + 1.2 * half.y), 0, 0.9}, 0, end > 0 ? pi : 0};
      const auto shot = [&](LampMode mode) {
        Scene scene =
            composer.compose(frame, switched({{"lowBeam", LampMode::off}, {lamp, mode}}, "ClearNight"));
        scene.layers.clear();
        return yard::picture(scene, {.width = 64, .height = 48}, mount);
      };
      return glow_between(shot(LampMode::off), shot(LampMode::on));
    };
    const Glow brakes = glow("brakeLights", -1);
    EXPECT_GT(std::min(brakes.left, brakes.right), 0);
    EXPECT_GT(brakes.red, 2 * brakes.green);
    EXPECT_EQ(glow("brakeLights", 1).red, 0);
    const Glow beams = glow("lowBeam", 1);
    EXPECT_GT(beams.green, 0.7 * beams.red);
    const Glow from_behind = glow("indicatorLeft", -1);
    EXPECT_GT(from_behind.left, 0);
    EXPECT_EQ(from_behind.right, 0);
    const Glow from_ahead = glow("indicatorLeft", 1);
    EXPECT_EQ(from_ahead.left, 0);
    EXPECT_GT(from_ahead.right, 0);
  }
}

TEST(SceneComposer, ALightShowsItsStateAndIsDarkWhereTheFrameHasNone) {
  const std::span<const SignalHead> heads = street().derived<TownScene>().signal_heads();
  ASSERT_FALSE(heads.empty());
  const SignalHead& head = heads.front();
  Vec3 facing;
  for (const auto& [corners, surface] : head.mesh.triangles) {
    const Vec3 corner = head.mesh.vertex(corners[0]);
    if (surface.lamp == Lamp::red)
      facing += cross(head.mesh.vertex(corners[1]) - corner, head.mesh.vertex(corners[2]) - corner);
  }
  const Mount mount{head.mesh.bounds.centre() + normalized(facing) * 1.5, 0, angle_of(-facing.xy())};
  SceneComposer composer(street());
  const auto shot = [&](std::size_t lights, LightState state) {
    const Frame frame{.lights = std::vector(lights, state)};
    return yard::picture(composer.compose(frame, without_scenery()), {.width = 32, .height = 32}, mount);
  };
  const std::size_t all = street().map().signals().size();
  const Image dark = shot(all, LightState::off);
  const Glow red = glow_between(dark, shot(all, LightState::red));
  const Glow yellow = glow_between(dark, shot(all, LightState::yellow));
  const Glow green = glow_between(dark, shot(all, LightState::green));
  EXPECT_GT(red.red, 1.5 * red.green);
  EXPECT_GT(std::min(yellow.red, yellow.green), 0.7 * std::max(yellow.red, yellow.green));
  EXPECT_GT(green.green, 1.5 * green.red);
  EXPECT_EQ(shot(index_of(head.signal), LightState::red), dark);
}

TEST(SceneComposer, WalkersAndPropsStandOnTheSidewalk) {
  constexpr double kerb = 0.103;
  const ActorInfo walker = info_of("walker.pedestrian.0001");
  const auto feet = [&](Vec3 ground) { return height_of_feet(frame_of(walker, ground + Vec3{0, 0, 0.93})); };
  EXPECT_NEAR(feet(on_road), 0, 1e-6);
  EXPECT_NEAR(feet(on_sidewalk), kerb, 1e-6);
  EXPECT_NEAR(feet(on_sidewalk + Vec3{0, 0, 0.125}), 0.125, 1e-6) << "as in a recording";
  EXPECT_NEAR(height_of_feet(frame_of(info_of("static.prop.barrel"), on_sidewalk)), kerb, 1e-6);
}

TEST(SceneComposer, ALogsWalkerStandsOnTheGroundWhetherItsZIsOfItsFeetOrItsCentre) {
  const ActorInfo walker{.blueprint = "pedestrian", .kind = ActorKind::walker};
  EXPECT_NEAR(height_of_feet(frame_of(walker, on_road)), 0, 1e-6);
  EXPECT_NEAR(height_of_feet(frame_of(walker, on_road + Vec3{0, 0, 0.93})), 0, 0.05);
  EXPECT_NEAR(height_of_feet(frame_of(walker, {20, 30, 0})), 0, 0.11) << "off the map's lanes";
}

TEST(SceneComposer, ALogsActorStandsOnTheRoadWhereverItsZIs) {
  for (const ActorKind kind : {ActorKind::vehicle, ActorKind::walker}) {
    // The box of an actor from a CSV log spans the levels that it may be on.
    const ActorInfo logged{.kind = kind, .half_size = {0.4, 0.4, 2.25}};
    for (const double z : {-0.1, 0.3, 1.7}) {
      EXPECT_NEAR(height_of_feet(frame_of(logged, on_road + Vec3{0, 0, z})), 0, 1e-6) << z;
      EXPECT_NEAR(height_of_feet(frame_of(logged, on_sidewalk + Vec3{0, 0, z})), 0.103, 1e-6) << z;
      EXPECT_NEAR(height_of_feet(frame_of(logged, {20, 12, z})), 0, 1e-6) << z;
    }
    EXPECT_GT(height_of_feet(frame_of(logged, on_road + Vec3{0, 0, 8})), 7)
        << "on a level that the map lacks";
  }
  EXPECT_NEAR(height_of_feet(frame_of(info_of(lincoln), on_road + Vec3{0, 0, 0.3})), 0.3, 1e-6)
      << "a simulator's z is exact";
}

TEST(SceneComposer, APictureDoesNotDependOnEarlierFrames) {
  constexpr auto ids = std::to_array<std::string_view>(
      {lincoln, "vehicle.gazelle.omafiets", "walker.pedestrian.0001", "static.prop.trafficcone01"});
  Random random = Random::stream(1, "frames");
  SceneComposer used(street());
  Image previous;
  for (int i = 0; i < 12; ++i) {
    Frame frame{.time = random.uniform(0, 9)};
    for (std::size_t count = 2 + random.below(3); count > 0; --count) {
      ActorInfo info = info_of(ids.at(random.below(ids.size())));
      info.name = std::to_string(random.below(2));
      ActorState& state = add_actor(frame, info, {random.uniform(18, 24), random.uniform(-5, 5), 0});
      state.velocity.x = static_cast<double>(random.below(2));
      state.present = random.uniform() < 0.9;
    }
    const auto shot = [&](SceneComposer& composer) {
      return yard::picture(composer.compose(frame, without_scenery()), {.width = 48, .height = 16},
                           {{13, 0, 1}});
    };
    SceneComposer fresh(street());
    const Image expected = shot(fresh);
    EXPECT_EQ(shot(used), expected) << i;
    EXPECT_NE(expected, std::exchange(previous, expected)) << i;
  }
}

}  // namespace
}  // namespace roadtest::scene_composer_test
