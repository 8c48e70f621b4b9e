// Detour itself is the oracle here, with the settings that CARLA's client gives it.

#include "roadtest/carla/detour_mesh.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstring>

#include <DetourCrowd.h>
#include <DetourNavMeshQuery.h>
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "roadtest/map/generators.hpp"
#include "roadtest/map/opendrive.hpp"
#include "roadtest/walkers/build_mesh.hpp"
#include "support/files.hpp"

namespace roadtest::test {
namespace {

using carla::detour_mesh;
using DetourPoint = std::array<float, 3>;

constexpr int search_nodes = 2048;
constexpr int pavement_area = 1;
constexpr int crossing_area = 2;
constexpr int road_area = 3;
constexpr std::uint16_t pavement_flag = 2;
constexpr std::uint16_t road_flag = 8;
constexpr std::uint16_t walkable_flags = 30;

DetourPoint to_detour(Vec3 at) {
  return {static_cast<float>(at.x), static_cast<float>(at.z), static_cast<float>(at.y)};
}
Vec3 from_detour(const float* at) { return {at[0], at[2], at[1]}; }

bool is_in_traffic(int area) { return area == crossing_area || area == road_area; }

/// Detour takes a plain function for its draws.
Random& detour_random() {
  static Random random(1);
  return random;
}

void configure(dtQueryFilter& filter, Crossing crossing) {
  filter.setIncludeFlags(walkable_flags);
  filter.setExcludeFlags(crossing == Crossing::anywhere ? 1 : road_flag);
  filter.setAreaCost(road_area, 10);
}

struct DetourRoute {
  bool is_complete = false;
  std::vector<Vec3> corners;
  std::vector<int> areas;  ///< Of what follows each corner.

  double length() const {
    double sum = 0;
    for (std::size_t i = 1; i < corners.size(); ++i) sum += distance(corners[i - 1], corners[i]);
    return sum;
  }
};

class NavigationClient {
 public:
  explicit NavigationClient(std::string_view bytes) : rest_(bytes) {
    EXPECT_EQ(take<std::int32_t>(), 0x4D534554);
    EXPECT_EQ(take<std::int32_t>(), 1);
    tile_count = take<std::int32_t>();
    const auto parameters = take<dtNavMeshParams>();
    EXPECT_EQ(mesh_.init(&parameters), DT_SUCCESS);
    for (int i = 0; i < tile_count; ++i) add_tile();
    EXPECT_EQ(rest_.size(), 0);
    EXPECT_EQ(query_.init(&mesh_, search_nodes), DT_SUCCESS);
    detour_random() = Random::stream(1, "detour");
  }

  Vec3 random_point() const {
    dtQueryFilter filter;
    filter.setIncludeFlags(pavement_flag);
    dtPolyRef polygon = 0;
    DetourPoint point{};
    const auto draw = [] { return static_cast<float>(detour_random().uniform()); };
    EXPECT_EQ(query_.findRandomPoint(&filter, draw, &polygon, point.data()), DT_SUCCESS);
    return from_detour(point.data());
  }

  DetourRoute route(Vec3 from, Vec3 to, Crossing crossing) const {
    constexpr int longest = 256;
    dtQueryFilter filter;
    configure(filter, crossing);
    const dtPolyRef first = polygon_at(from, filter);
    const dtPolyRef last = polygon_at(to, filter);
    std::array<dtPolyRef, longest> polygons{};
    int count = 0;
    if (first != 0 && last != 0)
      query_.findPath(first, last, to_detour(from).data(), to_detour(to).data(), &filter, polygons.data(),
                      &count, longest);
    if (count == 0 || polygons.at(count - 1) != last) return {};

    std::array<DetourPoint, longest> corners{};
    std::array<dtPolyRef, longest> entered{};
    query_.findStraightPath(to_detour(from).data(), to_detour(to).data(), polygons.data(), count,
                            corners[0].data(), nullptr, entered.data(), &count, longest,
                            DT_STRAIGHTPATH_AREA_CROSSINGS);
    DetourRoute found{.is_complete = true};
    for (int i = 0; i < count; ++i) {
      unsigned char area = pavement_area;
      mesh_.getPolyArea(entered.at(i), &area);
      found.corners.push_back(from_detour(corners.at(i).data()));
      found.areas.push_back(area);
    }
    return found;
  }

  /// Sends a dtCrowd agent from corner to corner, and past those on a road. True if it arrives in good time.
  bool walks(const DetourRoute& route, Crossing crossing) {
    constexpr float speed = 1.47F;
    constexpr float step = 0.05F;
    dtCrowd crowd;
    crowd.init(1, 6, &mesh_);
    configure(*crowd.getEditableFilter(0), Crossing::crosswalks);
    configure(*crowd.getEditableFilter(1), crossing);
    dtObstacleAvoidanceParams avoidance = *crowd.getObstacleAvoidanceParams(0);
    avoidance.velBias = 0.5F;
    avoidance.adaptiveRings = avoidance.adaptiveDepth = 3;
    crowd.setObstacleAvoidanceParams(0, &avoidance);
    const dtCrowdAgentParams walker{
        .radius = 0.3F,
        .height = 1.8F,
        .maxAcceleration = 160,
        .maxSpeed = speed,
        .collisionQueryRange = 10,
        .separationWeight = 0.5F,
        .updateFlags = DT_CROWD_ANTICIPATE_TURNS | DT_CROWD_OBSTACLE_AVOIDANCE | DT_CROWD_SEPARATION,
        .queryFilterType = 1};
    const int agent = crowd.addAgent(to_detour(route.corners.front()).data(), &walker);
    double time_left = 10 + 1.5 * route.length() / speed;
    for (std::size_t i = 1; i < route.corners.size(); ++i) {
      if (is_in_traffic(route.areas[i]) && is_in_traffic(route.areas[i - 1])) continue;
      const Vec3 target = route.corners[i];
      crowd.requestMoveTarget(agent, polygon_at(target, *crowd.getFilter(0)), to_detour(target).data());
      while (distance(from_detour(crowd.getAgent(agent)->npos), target) > 1) {
        crowd.update(step, nullptr);
        time_left -= step;
        if (time_left < 0) return false;
      }
    }
    return true;
  }

  int tile_count = 0;
  int polygon_count = 0;

 private:
  template <class Value>
  Value take() {
    Value value{};
    std::memcpy(&value, std::string(rest_.substr(0, sizeof value)).append(sizeof value, 0).data(),
                sizeof value);
    rest_ = rest_.substr(sizeof value);
    return value;
  }

  void add_tile() {
    const auto reference = take<std::uint32_t>();
    const auto size = take<std::int32_t>();
    auto* data = static_cast<unsigned char*>(dtAlloc(size, DT_ALLOC_PERM));
    std::ranges::copy(rest_.substr(0, size), data);
    rest_ = rest_.substr(size);
    EXPECT_NE(reference, 0);
    ASSERT_EQ(mesh_.addTile(data, size, DT_TILE_FREE_DATA, reference, nullptr), DT_SUCCESS);
    polygon_count += mesh_.getTileByRef(reference)->header->polyCount;
  }

  dtPolyRef polygon_at(Vec3 point, const dtQueryFilter& filter) const {
    constexpr DetourPoint reach{2, 4, 2};
    dtPolyRef polygon = 0;
    query_.findNearestPoly(to_detour(point).data(), reach.data(), &filter, &polygon, nullptr);
    return polygon;
  }

  std::string_view rest_;
  dtNavMesh mesh_;
  dtNavMeshQuery query_;
};

std::string detour_mesh_of(const std::string& opendrive) {
  return detour_mesh(build_mesh(parse_opendrive(opendrive, "map")));
}

NavPolygon slab(Area area, Vec2 low, Vec2 high, double z = 0) {
  return {area, {{low.x, low.y, z}, {high.x, low.y, z}, {high.x, high.y, z}, {low.x, high.y, z}}, {}};
}

TEST(DetourMesh, IsEmptyWithNoSidewalk) {
  EXPECT_EQ(detour_mesh(NavMesh()), "");
  EXPECT_EQ(detour_mesh_of(to_opendrive(HighwayOptions{})), "");
  EXPECT_EQ(detour_mesh(NavMesh({slab(Area::sidewalk, {0, 0}, {20, 0.1})})), "");
}

TEST(DetourMesh, GivesTheSameBytesTwice) {
  const std::string bytes = detour_mesh_of(to_opendrive(RoundaboutOptions{}));
  EXPECT_NE(bytes, "");
  EXPECT_TRUE(bytes == detour_mesh_of(to_opendrive(RoundaboutOptions{})));
}

TEST(DetourMesh, OnlyThoseWhoMayCrossAnywhereCrossAStreetWithNoCrosswalk) {
  NavigationClient client(detour_mesh_of(to_opendrive(StreetOptions{})));
  EXPECT_FALSE(client.route({50, 4.8, 0}, {50, -4.8, 0}, Crossing::crosswalks).is_complete);
  const DetourRoute straight = client.route({50, 4.8, 0}, {50, -4.8, 0}, Crossing::anywhere);
  ASSERT_TRUE(straight.is_complete);
  EXPECT_NEAR(straight.length(), 9.6, 1);
  EXPECT_THAT(straight.areas, testing::Contains(road_area));
  EXPECT_TRUE(client.walks(straight, Crossing::anywhere));
}

TEST(DetourMesh, ACrosswalkJoinsTheTwoSidewalks) {
  NavigationClient client(detour_mesh_of(to_opendrive(StreetOptions{.crosswalks = {100}})));
  const DetourRoute route = client.route({50, 4.8, 0}, {50, -4.8, 0}, Crossing::crosswalks);
  ASSERT_TRUE(route.is_complete);
  EXPECT_NEAR(route.length(), 50 + 7 + 50, 5);
  EXPECT_THAT(route.areas, testing::Contains(crossing_area));
  EXPECT_TRUE(client.walks(route, Crossing::crosswalks));
}

TEST(DetourMesh, FollowsASlope) {
  const NavigationClient client(detour_mesh_of(to_opendrive(StreetOptions{.grade = 0.1})));
  for (int i = 0; i < 200; ++i) {
    const Vec3 point = client.random_point();
    EXPECT_NEAR(point.z, 0.1 * point.x, 0.2) << point.x;
  }
}

TEST(DetourMesh, ABridgeIsNotJoinedToWhatIsUnderIt) {
  const NavigationClient client(detour_mesh(
      NavMesh({slab(Area::sidewalk, {-20, -2}, {20, 2}), slab(Area::sidewalk, {-2, -20}, {2, 20}, 6)})));
  EXPECT_TRUE(client.route({-18, 0, 0}, {18, 0, 0}, Crossing::anywhere).is_complete);
  EXPECT_TRUE(client.route({0, -18, 6}, {0, 18, 6}, Crossing::anywhere).is_complete);
  EXPECT_FALSE(client.route({-18, 0, 0}, {0, 18, 6}, Crossing::anywhere).is_complete);
}

TEST(DetourMesh, SidewalksThatTouchOnlyAtACornerStayJoined) {
  NavPolygon first = slab(Area::sidewalk, {0, 0}, {10, 2});
  NavPolygon second = slab(Area::sidewalk, {10, 1.8}, {20, 3.8});
  first.portals = {{1, {10, 1.8, 0}, {10, 2, 0}}};
  second.portals = {{0, {10, 2, 0}, {10, 1.8, 0}}};
  NavigationClient client(detour_mesh(NavMesh({first, second})));
  const DetourRoute route = client.route({1, 1, 0}, {19, 3, 0}, Crossing::crosswalks);
  EXPECT_TRUE(route.is_complete && client.walks(route, Crossing::crosswalks));
}

TEST(DetourMesh, APathRunsThroughSeveralTilesAlongEitherAxis) {
  NavigationClient client(
      detour_mesh(NavMesh({slab(Area::sidewalk, {0, 0}, {2500, 3}), slab(Area::sidewalk, {0, 0}, {3, 40})})));
  EXPECT_EQ(client.tile_count, 3);
  const DetourRoute route = client.route({1.5, 38, 0}, {2490, 1.5, 0}, Crossing::crosswalks);
  EXPECT_NEAR(route.length(), 2490 + 33, 3);
  EXPECT_TRUE(route.is_complete && client.walks(route, Crossing::crosswalks));

  const NavigationClient turned(detour_mesh(NavMesh({slab(Area::sidewalk, {-5003, -9000}, {-5000, -7500})})));
  EXPECT_EQ(turned.tile_count, 2);
  EXPECT_NEAR(turned.route({-5001, -8990, 0}, {-5001, -7510, 0}, Crossing::crosswalks).length(), 1480, 1);
}

TEST(DetourMesh, EveryDrawFindsAPointWhenMostOfTheMapHasNoSidewalk) {
  const NavigationClient client(
      detour_mesh(NavMesh({slab(Area::sidewalk, {0, 0}, {50, 3}), slab(Area::road, {0, 3}, {9000, 10})})));
  for (int i = 0; i < 50; ++i)
    EXPECT_THAT(client.random_point().x, testing::AllOf(testing::Gt(0), testing::Lt(50)));
}

TEST(DetourMesh, RefusesAMapBeyondTheReachOfFloats) {
  EXPECT_THROW(detour_mesh(NavMesh({slab(Area::sidewalk, {5e6, 0}, {5e6 + 50, 3})})), InputError);
}

/// The share of the client's random points that lie on a sidewalk lane, within 15 cm of its height.
double share_on_sidewalks(const NavigationClient& client, const Map& map) {
  constexpr int draws = 1000;
  int good = 0;
  for (int i = 0; i < draws; ++i) {
    const Vec3 point = client.random_point();
    const auto lane = map.lane_under(point, {LaneType::sidewalk});
    if (lane && std::abs(lane->centre.z - point.z) < 0.15) ++good;
  }
  return good / double{draws};
}

/// Draws pairs of sidewalk points that our mesh connects. Detour must find a complete path between them, and
/// an agent walks the first hundred. A few never arrive: dtCrowd's steering can stall at a vertex, and the
/// client then picks another goal.
void expect_pairs_connected(NavigationClient& client, const NavMesh& mesh, Crossing crossing) {
  constexpr int pairs = 500;
  constexpr int walks = 100;
  Random random = Random::stream(1, "pairs");
  int complete = 0;
  int arrived = 0;
  for (int i = 0; i < pairs; ++i) {
    const NavPoint from = *mesh.random_point(random);
    const NavPoint to = *mesh.random_point(random, from.polygon, crossing);
    const DetourRoute route = client.route(from.position, to.position, crossing);
    if (route.is_complete && ++complete <= walks && client.walks(route, crossing)) ++arrived;
  }
  fmt::print("  {}: {} of {} connected, {} of {} arrived\n",
             crossing == Crossing::anywhere ? "anywhere" : "by crosswalks", complete, pairs, arrived, walks);
  EXPECT_GE(complete, 0.99 * pairs);
  EXPECT_GE(arrived, 0.9 * walks);
}

void expect_walkers_get_about(const Map& map) {
  const NavMesh mesh = build_mesh(map);
  const auto start = std::chrono::steady_clock::now();
  const std::string bytes = detour_mesh(mesh);
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  NavigationClient client(bytes);
  const double on_sidewalks = share_on_sidewalks(client, map);
  fmt::print("{}: {} polygons, {} kB, {:.2f} s, {:.1f} % of points on sidewalks\n", map.name(),
             client.polygon_count, bytes.size() / 1000, taken.count(), 100 * on_sidewalks);
  EXPECT_EQ(client.tile_count, 1);
  EXPECT_LT(client.polygon_count, search_nodes);
  EXPECT_GE(on_sidewalks, 0.99);
  expect_pairs_connected(client, mesh, Crossing::crosswalks);
  expect_pairs_connected(client, mesh, Crossing::anywhere);
}

TEST(DetourMesh, WalkersGetAboutTheBuiltInTown) {
  expect_walkers_get_about(parse_opendrive(*builtin_map("town"), "town"));
}

class ReferenceDetourMesh : public NeedsReferenceData, public testing::WithParamInterface<std::string> {};

TEST_P(ReferenceDetourMesh, WalkersGetAbout) {
  expect_walkers_get_about(load_opendrive(reference_dir() / "maps" / "carla" / (GetParam() + ".xodr")));
}

INSTANTIATE_TEST_SUITE_P(, ReferenceDetourMesh,
                         testing::Values("Town01", "Town02", "Town03", "Town04", "Town05", "Town10HD"),
                         [](const auto& town) { return town.param; });

}  // namespace
}  // namespace roadtest::test
