// Detour needs polygons that meet edge to edge, and CARLA's client needs few of them: it keeps 256 for a path
// and searches 2,048. A NavMesh has short strips that overlap. So the strips are rasterised, and Recast
// traces large polygons round the cells. Detour's axes (x, y, z) are our (x, z, y).

#include "roadtest/carla/detour_mesh.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <map>
#include <memory>
#include <new>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <DetourNavMesh.h>
#include <DetourNavMeshBuilder.h>
#include <Recast.h>
#include <fmt/core.h>

#include "recorder_bytes.hpp"
#include "roadtest/base/diagnostic.hpp"
#include "roadtest/geometry/polygon.hpp"

namespace roadtest::carla {
namespace {

constexpr double cell_size = 0.25;
/// Polygons grow by this many metres, which closes the seams between lanes.
constexpr double seam_growth = 0.15;
/// The cells that are then taken off each edge, so that a walker's centre stays clear of the kerb.
constexpr int eroded_cells = 2;
/// The cells round a tile that Recast looks at, so that neighbouring tiles agree on their common edge.
constexpr int border_cells = eroded_cells + 3;
/// Detour draws a random point from a random tile, whatever its area. Tiles this large hold a town in one.
constexpr int max_tile_cells = 4080;
constexpr double finest_height = 0.02;
constexpr double step_height = 0.5;
constexpr double headroom = 1.8;

/// Where cells overlap, Recast keeps the higher number. A verge widens a passage that erosion would close.
enum CellArea : std::uint8_t { no_cell = RC_NULL_AREA, road_cell, verge_cell, crosswalk_cell, sidewalk_cell };
constexpr int cell_area_count = sidewalk_cell + 1;
constexpr double verge_width = 0.75;

CellArea cell_area_of(Area area) {
  if (area == Area::road) return road_cell;
  return area == Area::crosswalk ? crosswalk_cell : sidewalk_cell;
}

/// CARLA's number for each CellArea; the area's flag is the bit of that number. A verge is CARLA's grass,
/// which every walker may use, and on which no random point lies.
constexpr std::array<std::uint8_t, cell_area_count> carla_areas{0, 3, 4, 2, 1};

/// A polygon, grown by `growth` metres, that is rasterised as one area.
struct Patch {
  const NavPolygon* polygon = nullptr;
  CellArea area = no_cell;
  double growth = 0;

  Bounds bounds() const { return polygon->bounds().grown(growth); }
};

/// For each polygon, the lowest one that a walker reaches from it by wide portals and without using a road.
std::vector<std::uint32_t> widely_connected_components(const NavMesh& mesh) {
  constexpr std::uint32_t unvisited = std::numeric_limits<std::uint32_t>::max();
  constexpr double wide = 1.2;
  std::vector<std::uint32_t> components(mesh.polygon_count(), unvisited);
  for (std::uint32_t first = 0; first < components.size(); ++first) {
    for (std::vector open{first}; !open.empty();) {
      const std::uint32_t index = open.back();
      open.pop_back();
      if (components[index] != unvisited || mesh.polygon(index).area == Area::road) continue;
      components[index] = first;
      for (const Portal& portal : mesh.polygon(index).portals) {
        // A crosswalk overlaps its sidewalks, so its portals understate the passage.
        const bool is_overlap = mesh.polygon(index).area != mesh.polygon(portal.to).area;
        if (is_overlap || distance(portal.left, portal.right) >= wide) open.push_back(portal.to);
      }
    }
  }
  return components;
}

/// Each polygon, and a verge round those that only a narrow portal joins: a narrow sidewalk's strips, or two
/// sidewalks that touch at a corner.
std::vector<Patch> patches_of(const NavMesh& mesh) {
  const std::vector<std::uint32_t> components = widely_connected_components(mesh);
  std::vector<Patch> patches;
  for (std::uint32_t index = 0; index < components.size(); ++index) {
    const NavPolygon& polygon = mesh.polygon(index);
    patches.push_back({&polygon, cell_area_of(polygon.area), seam_growth});
    const auto is_only_link = [&](const Portal& portal) {
      return mesh.polygon(portal.to).area != Area::road && components[portal.to] != components[index];
    };
    if (polygon.area == Area::sidewalk && std::ranges::any_of(polygon.portals, is_only_link))
      patches.push_back({&polygon, verge_cell, verge_width});
  }
  return patches;
}

template <class Object>
auto owned(Object* object, void (*free)(Object*)) {
  if (object == nullptr) throw std::bad_alloc();
  return std::unique_ptr<Object, void (*)(Object*)>(object, free);
}

void require_fits_detour(bool fits, std::string_view what) {
  if (!fits) throw InputError(fmt::format("the map is too large for CARLA's walkers: {}", what));
}

/// A rectangle of cells, from `low` up to but not including `high`. Cell 0 starts at the world's origin.
struct CellRange {
  std::array<int, 2> low;
  std::array<int, 2> high;

  /// With a spare cell on each side, so that nothing in the bounds reaches the range's edge.
  static CellRange round(const Bounds& bounds) {
    const auto cell = [](double at) { return static_cast<int>(std::floor(at / cell_size)); };
    return {{cell(bounds.low.x) - 1, cell(bounds.low.y) - 1},
            {cell(bounds.high.x) + 2, cell(bounds.high.y) + 2}};
  }

  int size(int axis) const { return high[axis] - low[axis]; }
  CellRange grown(int by) const { return {{low[0] - by, low[1] - by}, {high[0] + by, high[1] + by}}; }
  CellRange within(const CellRange& other) const {
    return {{std::max(low[0], other.low[0]), std::max(low[1], other.low[1])},
            {std::min(high[0], other.high[0]), std::min(high[1], other.high[1])}};
  }
};

float metres_of(int cells) { return static_cast<float>(cells * cell_size); }

using TileIndex = std::array<int, 2>;

/// The fewest equal tiles that cover a range.
struct TileGrid {
  explicit TileGrid(const CellRange& range) : all(range) {
    for (const int axis : {0, 1}) {
      const int count = (all.size(axis) + max_tile_cells - 1) / max_tile_cells;
      tile_size[axis] = (all.size(axis) + count - 1) / count;
    }
  }

  int tile_at(int axis, int cell) const { return (cell - all.low[axis]) / tile_size[axis]; }
  CellRange cells_of(TileIndex tile) const {
    const std::array low{all.low[0] + tile[0] * tile_size[0], all.low[1] + tile[1] * tile_size[1]};
    return {low, {low[0] + tile_size[0], low[1] + tile_size[1]}};
  }

  CellRange all;
  std::array<int, 2> tile_size{};
};

/// The patches that reach a tile or its border.
struct TileInput {
  std::vector<Patch> patches;
  Bounds bounds;
  double lowest = infinity;
  double highest = -infinity;
  bool has_sidewalk = false;

  void add(const Patch& patch) {
    patches.push_back(patch);
    has_sidewalk = has_sidewalk || patch.area == sidewalk_cell;
    bounds.include(patch.bounds().low);
    bounds.include(patch.bounds().high);
    for (const Vec3& corner : patch.polygon->corners) {
      lowest = std::min(lowest, corner.z);
      highest = std::max(highest, corner.z);
    }
  }
};

std::map<TileIndex, TileInput> sort_into_tiles(const NavMesh& mesh, const TileGrid& grid) {
  std::map<TileIndex, TileInput> tiles;
  for (const Patch& patch : patches_of(mesh)) {
    const CellRange cells = CellRange::round(patch.bounds()).grown(border_cells).within(grid.all);
    for (int x = grid.tile_at(0, cells.low[0]); x <= grid.tile_at(0, cells.high[0] - 1); ++x) {
      for (int y = grid.tile_at(1, cells.low[1]); y <= grid.tile_at(1, cells.high[1] - 1); ++y)
        tiles[{x, y}].add(patch);
    }
  }
  return tiles;
}

int height_units(double metres, float unit) { return static_cast<int>(std::ceil(metres / unit)); }

/// Adds each cell whose centre is on the patch. A span is one step thick, so that it
/// merges with any other that a walker could step onto.
void rasterise(const Patch& patch, const CellRange& window, rcContext& context, rcHeightfield& field) {
  const int step = height_units(step_height, field.ch);
  const CellRange cells = CellRange::round(patch.bounds()).grown(-1).within(window);
  for (int y = cells.low[1]; y < cells.high[1]; ++y) {
    for (int x = cells.low[0]; x < cells.high[0]; ++x) {
      const Vec2 centre = Vec2{x + 0.5, y + 0.5} * cell_size;
      const Vec3 ground = patch.polygon->nearest(centre);
      if (distance_squared(ground.xy(), centre) > patch.growth * patch.growth) continue;
      // Rounded down, because Recast raises the finished surface by one unit.
      const int top =
          std::clamp(static_cast<int>((ground.z - field.bmin[1]) / field.ch), step, RC_SPAN_MAX_HEIGHT);
      if (!rcAddSpan(&context, field, x - window.low[0], y - window.low[1],
                     static_cast<std::uint16_t>(top - step), static_cast<std::uint16_t>(top), patch.area,
                     step))
        throw std::bad_alloc();
    }
  }
}

void rasterise(const TileInput& input, const CellRange& window, rcContext& context,
               rcCompactHeightfield& cells) {
  constexpr int most_spans = 1 << 24;
  const double floor = input.lowest - 2 * step_height;
  const auto unit =
      static_cast<float>(std::max(finest_height, (input.highest - floor) / (RC_SPAN_MAX_HEIGHT - 1)));
  const std::array low{metres_of(window.low[0]), static_cast<float>(floor), metres_of(window.low[1])};
  const std::array high{metres_of(window.high[0]), static_cast<float>(input.highest),
                        metres_of(window.high[1])};
  const auto field = owned(rcAllocHeightfield(), rcFreeHeightField);
  if (!rcCreateHeightfield(&context, *field, window.size(0), window.size(1), low.data(), high.data(),
                           metres_of(1), unit))
    throw std::bad_alloc();
  for (const Patch& patch : input.patches) rasterise(patch, window, context, *field);
  if (!rcBuildCompactHeightfield(&context, height_units(headroom, unit), height_units(step_height, unit),
                                 *field, cells))
    throw std::bad_alloc();
  require_fits_detour(cells.spanCount < most_spans, "too much of it is paved");
}

/// Takes the rim off the whole surface. Where a sidewalk or a crosswalk borders on a road, its rim becomes
/// road.
void erode(rcContext& context, rcCompactHeightfield& cells) {
  const std::span areas(cells.areas, cells.spanCount);
  const auto take_rim = [&] {
    if (!rcErodeWalkableArea(&context, eroded_cells, cells)) throw std::bad_alloc();
  };
  std::vector<std::uint8_t> off_road(areas.begin(), areas.end());
  std::ranges::replace(off_road, road_cell, no_cell);
  std::ranges::swap_ranges(areas, off_road);
  take_rim();
  std::ranges::swap_ranges(areas, off_road);
  take_rim();
  for (std::size_t i = 0; i < areas.size(); ++i) {
    if (areas[i] != no_cell) areas[i] = std::max<std::uint8_t>(off_road[i], road_cell);
  }
}

/// Gives neighbouring squares of a grid different area numbers, so that no region spans two. Recast silently
/// gives up on an outline after 40,000 steps, which one round a whole motorway would take.
void split_into_squares(rcCompactHeightfield& cells) {
  constexpr int square_cells = 512;
  for (int y = 0; y < cells.height; ++y) {
    for (int x = 0; x < cells.width; ++x) {
      const rcCompactCell& column = cells.cells[x + y * cells.width];
      const int colour = x / square_cells % 2 + 2 * (y / square_cells % 2);
      for (std::uint8_t& area : std::span(cells.areas + column.index, column.count)) {
        if (area != no_cell) area = static_cast<std::uint8_t>(area + colour * cell_area_count);
      }
    }
  }
}

/// Lengths and areas are in cells. These give CARLA's towns fewer polygons than the client can search.
void trace_polygons(rcContext& context, rcCompactHeightfield& cells, rcPolyMesh& polygons) {
  constexpr int smallest_island = 16;
  constexpr int largest_merged_region = 1'000'000;
  constexpr float outline_error = 1.3F;
  constexpr int longest_edge = 240;
  const auto contours = owned(rcAllocContourSet(), rcFreeContourSet);
  require_fits_detour(
      rcBuildDistanceField(&context, cells) &&
          rcBuildRegions(&context, cells, border_cells, smallest_island, largest_merged_region) &&
          rcBuildContours(&context, cells, outline_error, longest_edge, *contours,
                          RC_CONTOUR_TESS_WALL_EDGES | RC_CONTOUR_TESS_AREA_EDGES) &&
          rcBuildPolyMesh(&context, *contours, DT_VERTS_PER_POLYGON, polygons) &&
          std::cmp_less(polygons.npolys, DT_EXT_LINK),
      "its sidewalks need too many polygons");
}

struct DetourTile {
  std::string bytes;
  int polygon_count = 0;
};

DetourTile encode_tile(TileIndex index, const rcPolyMesh& polygons, const rcPolyMeshDetail& heights) {
  std::vector<std::uint8_t> areas;
  std::vector<std::uint16_t> flags;
  for (const std::uint8_t area : std::span(polygons.areas, polygons.npolys)) {
    areas.push_back(carla_areas.at(area));
    flags.push_back(static_cast<std::uint16_t>(1U << areas.back()));
  }
  dtNavMeshCreateParams tile{.verts = polygons.verts,
                             .vertCount = polygons.nverts,
                             .polys = polygons.polys,
                             .polyFlags = flags.data(),
                             .polyAreas = areas.data(),
                             .polyCount = polygons.npolys,
                             .nvp = polygons.nvp,
                             .detailMeshes = heights.meshes,
                             .detailVerts = heights.verts,
                             .detailVertsCount = heights.nverts,
                             .detailTris = heights.tris,
                             .detailTriCount = heights.ntris,
                             .tileX = index[0],
                             .tileY = index[1],
                             .walkableHeight = static_cast<float>(headroom),
                             .walkableRadius = metres_of(eroded_cells),
                             .walkableClimb = static_cast<float>(step_height),
                             .cs = polygons.cs,
                             .ch = polygons.ch,
                             .buildBvTree = true};
  rcVcopy(tile.bmin, polygons.bmin);
  rcVcopy(tile.bmax, polygons.bmax);
  unsigned char* data = nullptr;
  int size = 0;
  require_fits_detour(dtCreateNavMeshData(&tile, &data, &size), "its sidewalks need too many vertices");
  const auto owner = owned<void>(data, dtFree);
  return {std::string(data, data + size), polygons.npolys};
}

/// Nothing for a tile with no sidewalk, because the client's search for a random point fails on one.
std::optional<DetourTile> build_tile(const TileGrid& grid, TileIndex index, const TileInput& input) {
  constexpr float height_spacing = 2;
  constexpr float height_error = 0.04F;
  const CellRange used = grid.cells_of(index).within(CellRange::round(input.bounds));
  if (!input.has_sidewalk || used.size(0) <= 0 || used.size(1) <= 0) return std::nullopt;

  rcContext context(false);
  const auto cells = owned(rcAllocCompactHeightfield(), rcFreeCompactHeightfield);
  rasterise(input, used.grown(border_cells), context, *cells);
  erode(context, *cells);
  split_into_squares(*cells);
  const auto polygons = owned(rcAllocPolyMesh(), rcFreePolyMesh);
  trace_polygons(context, *cells, *polygons);
  const std::span areas(polygons->areas, polygons->npolys);
  for (std::uint8_t& area : areas) area %= cell_area_count;
  if (std::ranges::count(areas, sidewalk_cell) == 0) return std::nullopt;
  const auto heights = owned(rcAllocPolyMeshDetail(), rcFreePolyMeshDetail);
  if (!rcBuildPolyMeshDetail(&context, *polygons, *cells, height_spacing, height_error, *heights))
    throw std::bad_alloc();
  return encode_tile(index, *polygons, *heights);
}

std::string encode_tile_set(const TileGrid& grid, std::span<const DetourTile> tiles) {
  constexpr std::int32_t magic = 0x4D534554;  // "MSET"
  constexpr std::int32_t version = 1;
  constexpr int index_bits = 22;  // A reference has 32 bits, of which Detour keeps 10 for its salt.
  const auto bits_for = [](std::size_t count) { return static_cast<int>(std::bit_width(count - 1)); };
  const int tile_bits = bits_for(tiles.size());
  const int polygon_bits =
      bits_for(std::ranges::max_element(tiles, {}, &DetourTile::polygon_count)->polygon_count);
  require_fits_detour(tile_bits + polygon_bits <= index_bits, "it needs too many tiles");

  std::string out;
  append_numbers(out, magic, version, static_cast<std::int32_t>(tiles.size()));
  append_numbers(out, metres_of(grid.all.low[0]), 0.0F, metres_of(grid.all.low[1]));
  append_numbers(out, metres_of(grid.tile_size[0]), metres_of(grid.tile_size[1]));
  append_numbers(out, std::int32_t{1} << tile_bits, std::int32_t{1} << polygon_bits);
  const std::uint32_t salt = 1U << tile_bits;
  for (std::uint32_t i = 0; i < tiles.size(); ++i) {
    append_numbers(out, (salt | i) << polygon_bits, static_cast<std::int32_t>(tiles[i].bytes.size()));
    out += tiles[i].bytes;
  }
  return out;
}

}  // namespace

std::string detour_mesh(const NavMesh& mesh) {
  constexpr double farthest = (1 << 24) * cell_size;  // A float holds every cell's edge up to here.
  if (!mesh.has_sidewalk()) return {};
  constexpr double largest_area = 1e6;
  Bounds bounds;
  double area = 0;
  for (const NavPolygon& polygon : mesh.polygons()) {
    std::vector<Vec2> outline;
    outline.reserve(polygon.corners.size());
    for (const Vec3& corner : polygon.corners) bounds.include(outline.emplace_back(corner.xy()));
    area += std::abs(signed_area(outline));
  }
  require_fits_detour(area <= largest_area, "its roads and sidewalks cover more than a square kilometre");
  require_fits_detour(std::max({-bounds.low.x, -bounds.low.y, bounds.high.x, bounds.high.y}) < farthest,
                      "it lies too far from the origin for Detour's 32-bit coordinates");

  const TileGrid grid(CellRange::round(bounds.grown(verge_width)));
  std::vector<DetourTile> tiles;
  for (const auto& [index, input] : sort_into_tiles(mesh, grid)) {
    if (std::optional<DetourTile> tile = build_tile(grid, index, input)) tiles.push_back(std::move(*tile));
  }
  return tiles.empty() ? std::string() : encode_tile_set(grid, tiles);
}

}  // namespace roadtest::carla
