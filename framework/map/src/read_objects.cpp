#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include <fmt/core.h>

#include "map_limits.hpp"
#include "read.hpp"
#include "roadtest/base/text.hpp"
#include "roadtest/geometry/angle.hpp"
#include "roadtest/geometry/units.hpp"

namespace roadtest {
namespace {

/// RoadRunner writes a speed sign as an object named like `Speed_30` or `SpeedLimit30Assembly`, in km/h.
std::optional<SignalRecord> as_speed_sign(const Element& object) {
  const std::string name = lower_case(object.text("name"));
  if (!name.starts_with("speed_") && !name.starts_with("speedlimit")) return std::nullopt;
  const auto has = [&](std::string_view word) { return name.find(word) != std::string::npos; };
  constexpr std::string_view digits = "0123456789";
  const std::size_t first = name.find_first_of(digits);
  if (first == std::string::npos) return std::nullopt;
  const std::string number = name.substr(first, name.find_first_not_of(digits, first) - first);
  const double kmh = parse_number(number).value_or(0);
  if (kmh == 0) return std::nullopt;
  // The number in `Speed_Bump_02` counts models. It is a signal with no rule, since stored traces list its
  // id.
  if (std::ranges::any_of(std::array{"bump", "hump", "cushion", "camera"}, has)) {
    return SignalRecord{.where = object.offset(),
                        .signal = {.id = std::string(object.text("id")),
                                   .name = std::string(object.text("name")),
                                   .placement = read_placement(object)},
                        .has_foreign_id = true};
  }
  return SignalRecord{.where = object.offset(),
                      .signal = {.id = std::string(object.text("id")),
                                 .name = std::string(object.text("name")),
                                 .type = "274",
                                 .kind = SignalKind::speed_limit,
                                 .speed_limit = from_kmh(kmh),
                                 .placement = read_placement(object),
                                 .subtype = number,
                                 .country = "OpenDRIVE",
                                 .value = kmh,
                                 .unit = "km/h",
                                 .height = object.number("height", 0),
                                 .width = object.number("width", 0),
                                 .z_offset = object.number("zOffset", 0),
                                 .heading_offset = object.number("hdg", 0),
                                 .pitch = object.number("pitch", 0),
                                 .roll = object.number("roll", 0),
                                 .is_object = true},
                      .has_foreign_id = true};
}

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

/// Reads the children `on_road` and `local`: an outline's corners, or the vertices of a skeleton's line.
std::vector<Corner> read_corners(const Element& parent, const char* on_road, const char* local) {
  std::vector<Corner> corners;
  const auto add = [&](const Element& corner, bool is_on_road, Vec3 at) {
    corners.push_back({is_on_road, at, std::max(0.0, corner.number("height", 0)),
                       std::max(0.0, corner.number("radius", 0))});
  };
  for (const Element& corner : parent.children(on_road))
    add(corner, true, {corner.number("s"), corner.number("t"), corner.number("dz", 0)});
  for (const Element& corner : parent.children(local))
    add(corner, false, {corner.number("u"), corner.number("v"), corner.number("z", 0)});
  return corners;
}

/// True for four corners whose last side runs back against the first, as a block's do and a rail's do not.
bool is_block(std::span<const Corner> corners) {
  return corners.size() == 4 &&
         dot((corners[1].at - corners[0].at).xy(), (corners[3].at - corners[2].at).xy()) < 0;
}

/// Where an outline does not say, it is closed unless its object's type and its shape are a line's.
bool is_closed(const Element& outline, const std::string& type, std::span<const Corner> corners) {
  if (const auto written = outline.choice("closed", {"true", "1", "yes", "false", "0", "no"}))
    return *written < 3;
  return is_one_of(type, {"barrier", "railing", "soundbarrier"}) ? is_block(corners) : type != "gantry";
}

OutlineRecord read_outline(const Element& outline, const std::string& type, bool crosswalk) {
  constexpr double same_corner = 1e-6;
  std::vector<Corner> corners = read_corners(outline, "cornerRoad", "cornerLocal");
  const bool closed = crosswalk || is_closed(outline, type, corners);
  if (closed && corners.size() > 1 && distance(corners.front().at, corners.back().at) < same_corner)
    corners.pop_back();
  const bool encloses = closed && corners.size() > 2;
  return {std::move(corners), encloses};
}

OutlineRecord read_skeleton_line(const Element& polyline) {
  constexpr double least_radius = 0.05;
  OutlineRecord line{read_corners(polyline, "vertexRoad", "vertexLocal"), false};
  for (Corner& vertex : line.corners) vertex.radius = std::max(vertex.radius, least_radius);
  return line;
}

std::vector<OutlineRecord> read_outlines(const Element& object, const std::string& type, bool crosswalk) {
  std::vector<OutlineRecord> outlines;
  for (const Element& parent : {object, object.child("outlines")}) {
    for (const Element& outline : parent.children("outline")) {
      outlines.push_back(read_outline(outline, type, crosswalk));
      if (outline.child("curveLocal"))
        outline.warn(fmt::format("object {}: the curves of its outline are left out", object.text("id")));
    }
  }
  if (!crosswalk) {
    for (const Element& polyline : object.child("skeleton").children("polyline"))
      outlines.push_back(read_skeleton_line(polyline));
  }
  std::erase_if(outlines, [](const OutlineRecord& outline) { return outline.corners.empty(); });
  return outlines;
}

/// Exporters that give no type, such as RoadRunner, name an object after its model.
SolidPart solid_part_of(const Element& object, const std::string& type) {
  if (is_one_of(type, {"tree", "vegetation"})) return SolidPart::trunk;
  if (is_one_of(type, {"gantry", "streetlamp", "pole"})) return SolidPart::supports;
  if (!is_one_of(type, {"", "-1", "none"})) return SolidPart::all;
  const std::string name = lower_case(object.text("name"));
  const auto has = [&](std::string_view word) { return name.find(word) != std::string::npos; };
  if (std::ranges::any_of(std::array{"gantry", "bridge", "tunnel", "lamp", "light", "luminaire"}, has))
    return SolidPart::supports;
  return has("tree") && !has("street") ? SolidPart::trunk : SolidPart::all;
}

/// True if the type names something that a vehicle can hit, or if the name of an object with a footprint
/// does.
bool is_obstacle(const Element& object, const std::string& type) {
  if (!is_one_of(type, {"", "-1", "none"})) {
    return is_one_of(type, {"barrier", "bike", "building", "bus", "car", "gantry", "motorbike", "obstacle",
                            "pedestrian", "pole", "railing", "soundbarrier", "streetlamp", "trailer", "train",
                            "tram", "tree", "truck", "van"});
  }
  const std::string name = lower_case(object.text("name"));
  const auto has = [&](std::string_view word) { return name.find(word) != std::string::npos; };
  const bool has_footprint = object.number("width", 0) > 0 || object.number("radius", 0) > 0 ||
                             object.child("outline") || object.child("outlines");
  return has_footprint && !has("mark") &&
         std::ranges::any_of(
             std::array{"barrier", "block", "bollard", "building", "container", "fence", "guardrail", "wall"},
             has);
}

bool is_round(const Element& object) {
  const auto has_radius = [](const Element& repeat) { return repeat.number("radiusStart", 0) > 0; };
  return (object.number("radius", 0) > 0 && object.number("length", 0) <= 0 &&
          object.number("width", 0) <= 0) ||
         std::ranges::any_of(object.children("repeat"), has_radius);
}

bool is_tilted(const Element& object) {
  constexpr double upright = from_degrees(20);
  return std::abs(wrapped(object.number("pitch", 0))) > upright ||
         std::abs(wrapped(object.number("roll", 0))) > upright;
}

RepeatRecord read_repeat(const Element& repeat, const ObjectMeasures& object) {
  const auto measures = [&](double s, const std::string& end) {
    const auto number = [&](const char* name, double fallback) {
      return repeat.number((name + end).c_str(), fallback);
    };
    const double diameter = 2 * number("radius", 0);
    return ObjectMeasures{s,
                          number("t", object.t),
                          number("zOffset", object.z_offset),
                          diameter > 0 ? diameter : number("length", object.length),
                          diameter > 0 ? diameter : number("width", object.width),
                          number("height", object.height)};
  };
  const double s = repeat.number("s", object.s);
  return {measures(s, "Start"), measures(s + repeat.extent("length", map_limits::road_length), "End"),
          std::max(0.0, repeat.number("distance", 0))};
}

ObjectRecord read_object(const Element& object, const std::string& type, bool crosswalk) {
  const double diameter = 2 * object.number("radius", 0);
  const auto size = [&](const char* attribute) {
    const double written = object.number(attribute, 0);
    return written > 0 ? written : std::max(diameter, 0.0);
  };
  ObjectRecord record{.where = object.offset(),
                      .id = std::string(object.text("id")),
                      .name = std::string(object.text("name")),
                      .type = std::string(object.text("type")),
                      .crosswalk = crosswalk,
                      .measures = {object.number("s"), object.number("t", 0), object.number("zOffset", 0),
                                   size("length"), size("width"), object.number("height", 0)},
                      .heading = object.number("hdg", 0),
                      .round = is_round(object),
                      .tilted = is_tilted(object),
                      .solid_type = is_obstacle(object, type),
                      .solid_part = solid_part_of(object, type),
                      .outlines = read_outlines(object, type, crosswalk)};
  for (const Element& repeat : object.children("repeat")) {
    record.repeats.push_back(read_repeat(repeat, record.measures));
  }
  return record;
}

/// True for flat object types, although some exporters give them a height for rendering.
bool is_paint(const Element& object, const std::string& type) {
  const auto is_painted = [](const Element& outline) { return outline.text("fillType") == "paint"; };
  const std::vector<Element> outlines = object.child("outlines").children("outline");
  return is_one_of(type, {"roadmark", "parkingspace", "patch", "roadsurface"}) ||
         (!outlines.empty() && std::ranges::all_of(outlines, is_painted));
}

bool is_crosswalk(const Element& object, const std::string& type) {
  if (type == "crosswalk") return true;
  // A sign or a lamp may be named after the crosswalk beside it.
  const bool has_outline = object.child("outline") || object.child("outlines");
  return has_outline && lower_case(object.text("name")).find("crosswalk") != std::string::npos;
}

}  // namespace

void read_objects(const Element& road, RoadRecord& record) {
  for (const Element& object : road.children("objects", "object")) {
    if (auto sign = as_speed_sign(object)) record.signals.push_back(std::move(*sign));
    const std::string type = lower_case(object.text("type"));
    const bool crosswalk = is_crosswalk(object, type);
    if (crosswalk || !is_paint(object, type)) record.objects.push_back(read_object(object, type, crosswalk));
  }
}

}  // namespace roadtest
