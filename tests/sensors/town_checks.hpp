#pragma once

#include <cmath>
#include <string>
#include <vector>

#include <fmt/core.h>

#include "roadtest/map/generators.hpp"
#include "roadtest/map/opendrive.hpp"
#include "roadtest/sensors/town_scene.hpp"
#include "support/files.hpp"

/// Maps and checks for the tests of what stands beside the roads.
namespace roadtest::town_checks {

struct Face {
  std::array<Vec3, 3> corners;
  Surface surface;
};

inline std::vector<Face> faces_of(std::span<const Mesh> meshes) {
  std::vector<Face> faces;
  for (const Mesh& mesh : meshes) {
    for (const auto& [corners, surface] : mesh.triangles)
      faces.push_back({{mesh.vertex(corners[0]), mesh.vertex(corners[1]), mesh.vertex(corners[2])}, surface});
  }
  return faces;
}

/// Calls `visit` for the corners, and for points at most 2 m apart all over the face.
template <class Visit>
void for_each_sample(const Face& face, const Visit& visit) {
  const auto& [a, b, c] = face.corners;
  const double steps = std::ceil(std::max({distance(a, b), distance(b, c), distance(c, a)}) / 2);
  for (int i = 0; i <= steps; ++i) {
    for (int j = 0; i + j <= steps; ++j) visit(a + (b - a) * (i / steps) + (c - a) * (j / steps));
  }
}

/// Describes a point that is less than 4.5 m over a lane of these types, or 1.5 m under it. Empty if none is.
inline std::string first_on_a_lane(const Map& map, std::span<const Face> faces, LaneTypes types) {
  std::string found;
  for (const Face& face : faces) {
    for_each_sample(face, [&](Vec3 point) {
      if (found.empty() && map.lane_under(point - Vec3{0, 0, 1.5}, types))
        found = fmt::format("tag {} at {:.2f}, {:.2f}, {:.2f}", index_of(face.surface.tag), point.x, point.y,
                            point.z);
    });
  }
  return found;
}

template <class Options>
Map generated(const Options& options) {
  return parse_opendrive(to_opendrive(options));
}

inline Map built_in_town() { return parse_opendrive(*builtin_map("town")); }

inline Map reference_map(const std::string& name) {
  return load_opendrive(test::reference_dir() / "maps" / (name + ".xodr"));
}

/// 80 m of road along x, with a 3.5 m lane and a 2 m sidewalk on each side. OpenDRIVE's t is minus y.
inline Map street_with(std::string_view elements) {
  const auto lane = [](int id, std::string_view type, double width) {
    return fmt::format(R"(<lane id="{}" type="{}"><width sOffset="0" a="{}" b="0" c="0" d="0"/></lane>)", id,
                       type, width);
  };
  return parse_opendrive(fmt::format(
      R"(<OpenDRIVE><header revMajor="1" revMinor="6"/><road id="1" length="80" junction="-1">
           <planView><geometry s="0" x="0" y="0" hdg="0" length="80"><line/></geometry></planView>
           <lanes><laneSection s="0"><left>{}{}</left><center><lane id="0" type="none"/></center>
           <right>{}{}</right></laneSection></lanes>{}</road></OpenDRIVE>)",
      lane(2, "sidewalk", 2), lane(1, "driving", 3.5), lane(-1, "driving", 3.5), lane(-2, "sidewalk", 2),
      elements));
}

}  // namespace roadtest::town_checks
