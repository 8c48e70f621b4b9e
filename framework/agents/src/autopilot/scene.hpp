#pragma once

#include <cstdint>
#include <vector>

#include "autopilot/car.hpp"
#include "autopilot/network.hpp"

namespace roadtest::autopilot {

/// Lists of items by number. Emptying them costs as much as they hold, however many there are.
template <class Item>
class Lists {
 public:
  explicit Lists(std::size_t count) : heads_(count, none) {}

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
    in_lane,  ///< An autopilot that follows the track, or a stretch that one has closed.
    loose,    ///< A body that lies on it, and whose outline tells whether it is in the way.
    asking,   ///< An autopilot beside it that waits to be let in.
  };

  Span span;
  double speed = 0;
  const Car* car = nullptr;  ///< For a vehicle that follows the track.
  ActorId actor{};
  Kind kind = Kind::in_lane;
};

/// A vehicle that is on a track with conflicts, or on its way there.
struct Arrival {
  enum class Kind : std::uint8_t {
    claim,     ///< An autopilot that holds the track, as far as `until`.
    intent,    ///< An autopilot that is about to claim it.
    stranger,  ///< Any other vehicle that could turn onto it.
  };

  Span body;  ///< Negative before the track's entry.
  double until = infinity;
  double speed = 0;
  double waited = 0;  ///< As of the survey, so that two drivers who think in turn agree on who is first.
  const Car* car = nullptr;
  Kind kind = Kind::claim;
};

/// An actor that no track accounts for: a walker, a prop, another agent's vehicle, an autopilot astray.
struct Stray {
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
  explicit Scene(const Network& network);

  const Network& network() const { return *network_; }

  /// The car must stay where it is in memory until it leaves.
  void enrol(Car& car);
  void leave(const Car& car);

  void update(const World& world);
  std::int64_t surveyed_at() const { return surveyed_at_; }

  /// These two show at once what a driver has just decided.
  void show_body(const Car& car);
  void show_claim(const Car& car, Span gate) { show_arrival(car, gate, Arrival::Kind::claim); }

  /// Visits at least the occupants that meet the span.
  template <class Visit>
  void for_each_occupant(const Track& track, Span span, const Visit& visit) const {
    const std::uint32_t last = track.cell_at(span.to);
    for (std::uint32_t cell = track.cell_at(span.from - longest_occupant_); cell <= last; ++cell)
      occupants_.for_each(cell, visit);
  }

  template <class Visit>
  void for_each_arrival(const Track& track, const Visit& visit) const {
    arrivals_.for_each(track.index, visit);
  }

  /// Visits at least the strays that are within `radius`, or soon could be.
  template <class Visit>
  void for_each_stray(Vec2 centre, double radius, const Visit& visit) const {
    stray_grid_.for_each_within(centre, radius + stray_reach_, [&](std::uint32_t i) { visit(strays_[i]); });
  }
  bool has_strays() const { return !strays_.empty(); }
  double stray_reach() const { return stray_reach_; }
  Stray describe(const World& world, ActorId actor) const;

  /// Scratch space for one driver at a time.
  std::vector<Occupant>& queue() { return queue_; }
  Path& trial_path() { return trial_path_; }

 private:
  struct Member {
    Car* car = nullptr;
    double moved_at = -infinity;
  };

  void survey(const World& world);
  void survey_car(const World& world, Car& car);
  void survey_other(const World& world, ActorId actor);
  void add_stray(const Stray& stray);
  void add_occupant(const Track& track, const Occupant& occupant);
  void add_loose(const World& world, const Stray& stray);
  void show_arrival(const Car& car, Span gate, Arrival::Kind kind);
  void expect_stranger(const Frame& frame, const Track& track, Arrival arrival, int hops);
  /// The actor's car, while an autopilot that minds the others drives it.
  Car* driven(ActorId actor, const Frame& frame) const;

  const Network* network_;
  std::int64_t surveyed_at_ = -1;
  std::int64_t next_survey_ = 0;
  std::size_t surveyed_actors_ = 0;
  std::vector<Member> members_;  ///< By ActorId.
  Lists<Occupant> occupants_;    ///< By the cell of their rear.
  Lists<Arrival> arrivals_;      ///< By track.
  double longest_occupant_ = 0;
  std::vector<Stray> strays_;
  std::vector<PointGrid::Entry> stray_points_;
  PointGrid stray_grid_;
  double stray_reach_ = 0;
  std::vector<Occupant> queue_;
  Path trial_path_;
};

}  // namespace roadtest::autopilot
