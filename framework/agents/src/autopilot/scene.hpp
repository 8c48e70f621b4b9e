#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "autopilot/car.hpp"
#include "roadtest/agents/lane_graph.hpp"
#include "roadtest/world/world.hpp"

namespace roadtest::autopilot {

/// Lists of items by number. Emptying them costs as much as they hold, however many there are.
template <class Item>
class BucketLists {
 public:
  explicit BucketLists(std::size_t count) : heads_(count, none) {}

  void clear(std::size_t capacity) {
    for (const Node& node : nodes_) heads_[node.list] = none;
    nodes_.clear();
    nodes_.reserve(capacity);
  }

  void add(std::uint32_t list, const Item& item) {
    nodes_.push_back({item, list, heads_[list]});
    heads_[list] = static_cast<std::uint32_t>(nodes_.size() - 1);
  }

  template <class Visit>
  void for_each(std::uint32_t list, const Visit& visit) const {
    for (std::uint32_t i = heads_[list]; i != none; i = nodes_[i].next) visit(nodes_[i].item);
  }

 private:
  struct Node {
    Item item;
    std::uint32_t list;
    std::uint32_t next;
  };
  static constexpr std::uint32_t none = ~0U;

  std::vector<std::uint32_t> heads_;
  std::vector<Node> nodes_;
};

/// Something that takes up a stretch of a track.
struct Occupant {
  enum class Kind : std::uint8_t {
    in_lane,        ///< An autopilot that follows the track, or a stretch that one has closed.
    obstacle,       ///< A body that lies on it, and whose outline tells whether it is in the way.
    merge_request,  ///< An autopilot beside it that waits to be let in.
  };

  Span span;
  double speed = 0;
  bool managed = false;  ///< True for the body of a car that follows the chain; see `Scene::car_of`.
  ActorId actor{};
  Kind kind = Kind::in_lane;
};

/// A vehicle that is on a track with conflicts, or on its way there.
struct Arrival {
  enum class Kind : std::uint8_t {
    reservation,  ///< An autopilot that holds the track, as far as `until`.
    intent,       ///< An autopilot that is about to claim it.
    unmanaged,    ///< Any other vehicle that could turn onto it.
  };

  Span body;  ///< Negative before the track's entry.
  double until = infinity;
  double speed = 0;
  double waited = 0;  ///< As of the survey, so that two drivers who think in turn agree on who is first.
  std::optional<ActorId> car;  ///< Empty for an unmanaged vehicle.
  Kind kind = Kind::reservation;
};

/// An actor that no track accounts for: a walker, a prop, another agent's vehicle, an autopilot astray.
struct Obstacle {
  ActorId actor{};
  const Box* object = nullptr;  ///< In place of an actor, for a part of the map.
  ActorKind kind = ActorKind::vehicle;
  Box box;
  Vec2 velocity;
  bool autopilot = false;
  bool parked = false;  ///< It is not expected to move.
};

/// Who is where. It is surveyed a few times a second, and the drivers then think; in between they only steer.
class Scene {
 public:
  explicit Scene(const LaneGraph& graph);

  const LaneGraph& graph() const { return *graph_; }

  /// Adds a car whose actor has none yet.
  void add(Car car);
  void remove(ActorId actor);
  /// The actor must have a car. The reference lasts until the next `add` or `update`.
  Car& car(ActorId actor) { return *actors_[index_of(actor)].car; }
  const Car& car(ActorId actor) const { return *actors_[index_of(actor)].car; }
  /// Null unless the occupant is the body of a car that follows the chain.
  const Car* car_of(const Occupant& occupant) const {
    return occupant.managed ? &car(occupant.actor) : nullptr;
  }

  void update(const World& world);
  std::int64_t updated_at() const { return updated_at_; }

  /// These two show at once what a driver has just decided.
  void publish_body(const Car& car);
  void publish_reservation(const Car& car, Span zone) {
    publish_arrival(car, zone, Arrival::Kind::reservation);
  }

  /// Visits at least the occupants that meet the span.
  template <class Visit>
  void for_each_occupant(const LaneChain& chain, Span span, const Visit& visit) const {
    const std::uint32_t last = chain.cell_at(span.to);
    for (std::uint32_t cell = chain.cell_at(span.from - longest_occupant_); cell <= last; ++cell)
      occupants_.for_each(cell, visit);
  }

  template <class Visit>
  void for_each_arrival(const LaneChain& chain, const Visit& visit) const {
    arrivals_.for_each(chain.index, visit);
  }

  /// Visits at least the strays that are within `radius`, or soon could be.
  template <class Visit>
  void for_each_obstacle(Vec2 centre, double radius, const Visit& visit) const {
    obstacle_grid_.for_each_within(centre, radius + obstacle_reach_,
                                   [&](std::uint32_t i) { visit(obstacles_[i]); });
  }
  bool has_obstacles() const { return !obstacles_.empty(); }
  double obstacle_reach() const { return obstacle_reach_; }
  Obstacle obstacle_of(const World& world, ActorId actor) const;

  /// Scratch space for one driver at a time.
  std::vector<Occupant>& queue() { return queue_; }
  Path& trial_path() { return trial_path_; }

 private:
  struct Entry {
    std::optional<Car> car;
    double moved_at = -infinity;
  };

  void update_occupancy(const World& world);
  void record_car(const World& world, Car& car);
  void record_unmanaged(const World& world, ActorId actor);
  void add_obstacle(const Obstacle& obstacle);
  void add_occupant(const LaneChain& chain, const Occupant& occupant);
  void add_obstacle_occupant(const World& world, const Obstacle& obstacle);
  void publish_arrival(const Car& car, Span zone, Arrival::Kind kind);
  void predict_arrivals(const Frame& frame, const LaneChain& chain, Arrival arrival, int hops);
  /// The actor's car, while an autopilot that minds the others drives it.
  bool cooperates(ActorId actor, const Frame& frame) const;

  const LaneGraph* graph_;
  std::int64_t updated_at_ = -1;
  std::int64_t next_update_ = 0;
  std::size_t actor_count_ = 0;
  std::vector<Entry> actors_;        ///< By ActorId.
  BucketLists<Occupant> occupants_;  ///< By the cell of their rear.
  BucketLists<Arrival> arrivals_;    ///< By track.
  double longest_occupant_ = 0;
  std::vector<Obstacle> obstacles_;
  std::vector<PointGrid::Entry> obstacle_points_;
  PointGrid obstacle_grid_;
  double obstacle_reach_ = 0;
  std::vector<Occupant> queue_;
  Path trial_path_;
};

}  // namespace roadtest::autopilot
