#include "scene/terrain.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <queue>
#include <unordered_map>
#include <utility>

#include "roadtest/sensors/image.hpp"

namespace roadtest {
namespace roads {
namespace {

constexpr double depth_under_roads = 0.05;
/// How far the triangles may be from the heights that were fitted. It must be less than `depth_under_roads`.
constexpr double terrain_tolerance = 0.04;
/// The steepest bank. A road that the terrain cannot reach at this slope is a bridge.
constexpr double steepest_bank = 0.5;
constexpr double finest_spacing = 4;
/// The spacing grows until the roads touch at most this many squares, which bounds time and memory.
constexpr double most_squares = 1e6;

struct GridPoint {
  std::int32_t x = 0;
  std::int32_t y = 0;

  /// The place in the order of bisection: every vertex has a lower rank than its parents.
  std::size_t rank() const {
    const int zeros_x = std::countr_zero(static_cast<std::uint32_t>(x));
    const int zeros_y = std::countr_zero(static_cast<std::uint32_t>(y));
    return 2 * std::min(zeros_x, zeros_y) + (zeros_x == zeros_y ? 1 : 0);
  }

  /// The ends of the hypotenuse that this vertex halves, and then the apexes of the two triangles on it.
  std::array<GridPoint, 4> parents() const {
    const std::int32_t step = (x | y) & -(x | y);
    if ((y & step) == 0) return {{{x - step, y}, {x + step, y}, {x, y - step}, {x, y + step}}};
    if ((x & step) == 0) return {{{x, y - step}, {x, y + step}, {x - step, y}, {x + step, y}}};
    const std::int32_t rise = ((x ^ y) & 2 * step) == 0 ? step : -step;
    return {{{x - step, y - rise}, {x + step, y + rise}, {x - step, y + rise}, {x + step, y - rise}}};
  }

  Vec2 vector() const { return {static_cast<double>(x), static_cast<double>(y)}; }
};

/// A cell's greatest length and width, seen from above.
Vec2 plan_size_of(const Quad& quad) {
  const auto side = [&](std::size_t from, std::size_t to) {
    return distance(quad[from].xy(), quad[to].xy());
  };
  return {std::max(side(0, 3), side(1, 2)), std::max(side(0, 1), side(3, 2))};
}

/// A plane that lies nowhere above a cell, and follows its grade.
struct Underside {
  Vec3 origin;
  Vec2 gradient;

  explicit Underside(const Quad& quad) : origin(quad[0]) {
    constexpr double shortest = 0.01;
    const Vec3 along = (quad[2] + quad[3] - quad[0] - quad[1]) / 2;
    const Vec2 forward = -right_of(normalized((quad[1] + quad[2] - quad[0] - quad[3]).xy()));
    if (const double run = dot(along.xy(), forward); std::abs(run) > shortest)
      gradient = forward * std::clamp(along.z / run, -steepest_bank, steepest_bank);
    for (const Vec3 corner : quad) origin.z -= std::max(0.0, height(corner.xy()) - corner.z);
  }
  double height(Vec2 point) const { return origin.z + dot(gradient, point - origin.xy()); }
};

/// Heights on a square grid, kept only under the roads and at those vertices' ancestors.
class HeightGrid {
 public:
  explicit HeightGrid(std::span<const Cell> cells) {
    choose_square(cells);
    for (const Cell& cell : cells) fit_under(cell.corners);
    if (cells.empty()) lower({side_ / 2, side_ / 2}, -depth_under_roads);
    limit_slopes();
    add_ancestors();
    sum_errors();
  }

  std::vector<Terrain::Node> triangles() const {
    const Vec3 low = position({0, 0});
    const Vec3 high = position({side_, side_});
    std::vector<Terrain::Node> nodes{{{low, high, position({side_, 0})}},
                                     {{high, low, position({0, side_})}}};
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      const auto [a, b, apex] = nodes[i].corners;
      if (std::max(std::abs(a.x - b.x), std::abs(a.y - b.y)) <= spacing_) continue;
      const GridPoint middle = point_below(lerp(a.xy(), b.xy(), 0.5));
      const Vertex* vertex = find(middle);
      if (vertex == nullptr || vertex->error <= terrain_tolerance) continue;
      nodes[i].halves = static_cast<std::uint32_t>(nodes.size());
      nodes.push_back({{apex, a, position(middle)}});
      nodes.push_back({{b, apex, position(middle)}});
    }
    return nodes;
  }

 private:
  struct Vertex {
    GridPoint at;
    GridPoint source;  ///< The nearest vertex under a road, whose height this one has.
    double height = infinity;
    double error = 0;  ///< A bound on how far the surface moves if this vertex is left out.
  };

  static std::uint64_t key_of(GridPoint at) {
    return std::uint64_t{static_cast<std::uint32_t>(at.x)} << 32U | static_cast<std::uint32_t>(at.y);
  }

  const Vertex* find(GridPoint at) const {
    const auto found = indices_.find(key_of(at));
    return found == indices_.end() ? nullptr : &vertices_[found->second];
  }
  Vertex& vertex_at(GridPoint at) {
    const auto [entry, added] =
        indices_.try_emplace(key_of(at), static_cast<std::uint32_t>(vertices_.size()));
    if (added) {
      vertices_.push_back({at, at});
      by_rank_[at.rank()].push_back(entry->second);
    }
    return vertices_[entry->second];
  }
  bool is_in_square(GridPoint at) const { return std::min(at.x, at.y) >= 0 && std::max(at.x, at.y) <= side_; }
  std::size_t rank_of_centre() const { return GridPoint{side_ / 2, side_ / 2}.rank(); }
  Vec2 place_of(GridPoint at) const { return origin_ + at.vector() * spacing_; }
  Vec3 position(GridPoint at) const { return with_z(place_of(at), find(at)->height); }
  GridPoint point_below(Vec2 place) const {
    const Vec2 steps = (place - origin_) / spacing_;
    return {static_cast<std::int32_t>(steps.x), static_cast<std::int32_t>(steps.y)};
  }

  /// Heights are rounded down to what MeshBuilder keeps exactly.
  bool lower(GridPoint at, double height) {
    constexpr double steps_per_metre = 1024;
    height = std::floor(height * steps_per_metre) / steps_per_metre;
    Vertex& vertex = vertex_at(at);
    return std::exchange(vertex.height, std::min(vertex.height, height)) > height;
  }

  void choose_square(std::span<const Cell> cells) {
    constexpr double margin = 3 * far_plane;  // A wide view sees further at its sides than straight ahead.
    Bounds bounds;
    double area = 0;
    double sides = 0;  // A cell that is thinner than a square still touches a row of them.
    for (const auto& [quad, cover, lane] : cells) {
      for (const Vec3 corner : quad) bounds.include(corner.xy());
      const Vec2 size = plan_size_of(quad);
      area += size.x * size.y;
      sides += size.x + size.y;
    }
    if (cells.empty()) bounds.include({});
    while (area / (spacing_ * spacing_) + sides / spacing_ > most_squares) spacing_ *= 2;
    bounds = bounds.grown(margin + spacing_);
    origin_ = Vec2{std::floor(bounds.low.x / spacing_), std::floor(bounds.low.y / spacing_)} * spacing_;
    while (side_ * spacing_ < std::max(bounds.high.x - origin_.x, bounds.high.y - origin_.y)) side_ *= 2;
  }

  /// Puts all four corners of each square that the cell touches under it, and so the whole square.
  void fit_under(const Quad& quad) {
    const Underside plane(quad);
    const Vec2 squares = plan_size_of(quad) / spacing_;
    const int along = 1 + static_cast<int>(squares.x);
    const int across = 1 + static_cast<int>(squares.y);
    const auto point = [&](double i, double j) {
      return lerp(lerp(quad[0], quad[3], i / along), lerp(quad[1], quad[2], i / along), j / across).xy();
    };
    for (int i = 0; i < along; ++i) {
      for (int j = 0; j < across; ++j) {
        Bounds part;
        for (const Vec2 corner : {point(i, j), point(i + 1, j), point(i, j + 1), point(i + 1, j + 1)})
          part.include(corner);
        fit_under(part, plane);
      }
    }
  }

  void fit_under(const Bounds& bounds, const Underside& plane) {
    const GridPoint low = point_below(bounds.low);
    const GridPoint high = point_below(bounds.high);
    for (GridPoint at = low; at.y <= high.y + 1; ++at.y) {
      for (at.x = low.x; at.x <= high.x + 1; ++at.x)
        lower(at, plane.height(place_of(at)) - depth_under_roads);
    }
  }

  /// Lowers each vertex to a bank's slope above its neighbours, by Dijkstra's algorithm.
  void limit_slopes() {
    using Entry = std::pair<double, std::uint32_t>;
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
    for (std::uint32_t i = 0; i < vertices_.size(); ++i) queue.emplace(vertices_[i].height, i);
    constexpr std::array<GridPoint, 8> steps{
        {{-1, -1}, {0, -1}, {1, -1}, {-1, 0}, {1, 0}, {-1, 1}, {0, 1}, {1, 1}}};
    while (!queue.empty()) {
      const auto [height, index] = queue.top();
      queue.pop();
      const Vertex from = vertices_[index];
      if (height > from.height) continue;
      for (const GridPoint step : steps) {
        const GridPoint at{from.at.x + step.x, from.at.y + step.y};
        const double limit = height + steepest_bank * spacing_ * length(step.vector());
        const Vertex* next = find(at);
        if (next != nullptr && next->height > limit && lower(at, limit))
          queue.emplace(next->height, static_cast<std::uint32_t>(next - vertices_.data()));
      }
    }
  }

  void add_ancestors() {
    for (std::size_t rank = 0; rank <= rank_of_centre(); ++rank) {
      for (const std::uint32_t index : by_rank_[rank]) {
        const Vertex child = vertices_[index];
        for (const GridPoint at : child.at.parents()) {
          if (!is_in_square(at)) continue;
          Vertex& parent = vertex_at(at);
          const auto gap = [&](const Vertex& from) {
            return distance_squared(from.source.vector(), at.vector());
          };
          if (parent.height == infinity || gap(child) < gap(parent))
            parent = {at, child.source, child.height};
        }
      }
    }
  }

  /// A vertex's error is at least its children's, so the vertices that are kept make a mesh with no cracks.
  void sum_errors() {
    for (std::size_t rank = 0; rank <= rank_of_centre(); ++rank) {
      for (const std::uint32_t index : by_rank_[rank]) {
        Vertex& vertex = vertices_[index];
        const auto [a, b, first_apex, second_apex] = vertex.at.parents();
        vertex.error += std::abs(vertex.height - (find(a)->height + find(b)->height) / 2);
        for (const GridPoint at : {first_apex, second_apex}) {
          if (is_in_square(at)) vertex_at(at).error = std::max(find(at)->error, vertex.error);
        }
      }
    }
  }

  Vec2 origin_;
  double spacing_ = finest_spacing;
  std::int32_t side_ = 2;  ///< In squares; a power of two.
  std::vector<Vertex> vertices_;
  std::unordered_map<std::uint64_t, std::uint32_t> indices_;
  std::array<std::vector<std::uint32_t>, 66> by_rank_;
};

}  // namespace
}  // namespace roads

Terrain::Terrain(const Map& map)
    : pavement_(roads::pavement_of(map)), nodes_(roads::HeightGrid(pavement_.cells()).triangles()) {}

double Terrain::height(Vec2 point) const {
  const Vec3 low = nodes_[0].corners[0];
  const Vec3 high = nodes_[0].corners[1];
  point = {std::clamp(point.x, low.x, high.x), std::clamp(point.y, low.y, high.y)};
  const Node* node = &nodes_[point.x - low.x >= point.y - low.y ? 0 : 1];
  while (node->halves != 0) {
    const Vec2 a = node->corners[0].xy();
    const Vec2 b = node->corners[1].xy();
    node = &nodes_[node->halves + (dot(point - lerp(a, b, 0.5), b - a) > 0 ? 1 : 0)];
  }
  return roads::height_on(node->corners, point);
}

void Terrain::add_triangles(MeshBuilder& builder) const {
  for (const auto& [corners, halves] : nodes_) {
    if (halves == 0) builder.face(corners, {0, 0, 1}, roads::surface_of(roads::Cover::grass));
  }
}

}  // namespace roadtest
