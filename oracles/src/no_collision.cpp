#include <algorithm>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "motion.hpp"
#include "roadtest/geometry/point_grid.hpp"
#include "roadtest/geometry/polygon.hpp"
#include "roadtest/geometry/units.hpp"
#include "roadtest/oracles/collisions.hpp"
#include "subjects.hpp"
#include "verdicts.hpp"
#include "wording.hpp"

namespace roadtest {
namespace {

/// How far a body may move before the list of neighbours is made again.
constexpr double leeway = 12;
constexpr double grid_cell = 48;
/// A pair that cannot beat the least clearance by more than this is not measured.
constexpr double clearance_slack = 1e-9;

/// An actor's body, and its step from the Frame before.
struct Body {
  Box box;
  Vec2 shift;  ///< Zero when it has just appeared or jumped.
  Vec2 forward_before;
  Vec2 velocity;
  Vec2 velocity_before;
  double radius = 0;  ///< Of the circle round its footprint.
  Vec2 anchor;        ///< Where it was when the neighbours were listed.
  bool present = false;
  bool stepped = false;  ///< Whether it came here from the Frame before.
};

/// A box that lay inside the body throughout its step if moved along the chord, put at the step's start.
/// Turning and accelerating take the body off the chord, so long steps never invent a collision.
std::optional<Box> core_at_start(const Body& body, double elapsed) {
  const double bow = distance(body.velocity, body.velocity_before) * elapsed / 8;
  const double swing = distance(body.box.forward, body.forward_before) * body.radius;
  Box core = body.box;
  core.centre = core.centre - with_z(body.shift, 0);
  core.half_size = core.half_size - Vec3{bow + swing, bow + swing, 0};
  return std::min(core.half_size.x, core.half_size.y) < 0 ? std::nullopt : std::optional(core);
}

/// The least clearance strictly between the two Frames, which is always that of two corners.
double clearance_in_passing(const Body& a, const Body& b, double elapsed) {
  const std::optional<Box> core_a = core_at_start(a, elapsed);
  const std::optional<Box> core_b = core_at_start(b, elapsed);
  if (!core_a || !core_b) return infinity;
  const Box& first = *core_a;
  const Box& second = *core_b;
  if (std::abs(first.centre.z - second.centre.z) > first.half_size.z + second.half_size.z) return infinity;
  if (time_to_collision(first, a.shift, second, b.shift) <= 1) return 0;
  double least = infinity;
  const std::array<Vec2, 4> fixed = corners(second);
  for (const Vec2 corner : corners(first)) {
    const Segment path{corner, corner + a.shift - b.shift};
    for (const Vec2 other : fixed) least = std::min(least, distance(path, other));
  }
  return least;
}

/// How far apart the bodies stayed along `axis` for the whole step; not above 0 if they did not.
double gap_along(const Body& a, const Body& b, Vec2 axis) {
  const double now = dot(b.box.centre.xy() - a.box.centre.xy(), axis);
  const double before = now - dot(b.shift - a.shift, axis);
  return std::max(std::min(now, before), -std::max(now, before)) - half_extent_along(a.box, axis) -
         half_extent_along(b.box, axis);
}

Subjects subjects_of(const std::string& actor) {
  if (actor == "all") return {actor, {ActorKind::vehicle, ActorKind::walker}};
  return {actor, {ActorKind::vehicle, ActorKind::walker, ActorKind::prop}};
}

/// Only a pair that could beat the least clearance so far is measured, and such pairs are looked for only
/// every few ticks, so the usual cost of an actor is one copy and a comparison or two.
class CollisionJudge final : public CopyableExpectation<CollisionJudge> {
 public:
  explicit CollisionJudge(const NoCollision& options) : subjects_(subjects_of(options.actor)) {}

  void observe(const FrameContext& now) override {
    const Frame& frame = now.frame;
    if (failure_) return;
    subjects_.update(frame);
    const bool list_is_stale = move_bodies(frame);
    read_events(frame);
    if (list_is_stale) return list_neighbours(frame);
    for (Neighbours& neighbours : neighbours_) {
      if (odometer(neighbours.pair) >= neighbours.safe_until) look_at(frame, neighbours);
    }
  }

  Verdict conclude(const FrameContext& end) override {
    const Frame& last = end.frame;
    if (failure_) return *failure_;
    if (subjects_.empty()) return subjects_.never_appeared(last);
    if (least_ == infinity) return passed(fmt::format("{} touched nothing", subjects_.who(last)));
    return passed(fmt::format("{} touched nothing; {} came within {} of {} at {}", subjects_.who(last),
                              called(last, nearest_.subject), metres(least_),
                              introduced(last, nearest_.other), seconds(nearest_time_)),
                  least_);
  }

 private:
  struct Pair {
    ActorId subject{};
    ActorId other{};
  };

  struct Neighbours {
    Pair pair;
    double safe_until = 0;  ///< Below this on their odometer, they cannot beat the least clearance.
  };

  double odometer(Pair pair) const {
    return odometers_[index_of(pair.subject)] + odometers_[index_of(pair.other)];
  }

  const Body& body(ActorId id) const { return bodies_[index_of(id)]; }

  /// Returns whether anyone has appeared, or has used up its leeway.
  bool move_bodies(const Frame& frame) {
    elapsed_ = frame.time - std::exchange(time_, frame.time);
    bodies_.resize(frame.actors.size());
    odometers_.resize(bodies_.size());
    bool stale = false;
    double longest_shift_squared = 0;
    for (std::size_t i = 0; i < bodies_.size(); ++i) {
      Body& body = bodies_[i];
      const ActorState& state = frame.actors[i];
      const bool was_present = std::exchange(body.present, state.present);
      if (!state.present) continue;
      const Box box = roadtest::body(frame.actor_info[i], state);
      if (!was_present) body.radius = length(box.half_size.xy());
      body.stepped = was_present && !jumped(body.box.centre.xy(), box.centre.xy(), elapsed_);
      body.shift = body.stepped ? box.centre.xy() - body.box.centre.xy() : Vec2{};
      body.forward_before = body.box.forward;
      body.velocity_before = body.stepped ? body.velocity : state.velocity.xy();
      body.velocity = state.velocity.xy();
      const Vec3 moved = box.centre - body.box.centre;
      const Vec2 turned = (box.forward - body.box.forward) * body.radius;
      if (was_present)
        odometers_[i] += std::abs(moved.x) + std::abs(moved.y) + std::abs(moved.z) + std::abs(turned.x) +
                         std::abs(turned.y);
      body.box = box;
      longest_shift_squared = std::max(longest_shift_squared, dot(body.shift, body.shift));
      stale = stale || !was_present || distance_squared(body.anchor, box.centre.xy()) > leeway * leeway;
    }
    longest_shift_ = std::sqrt(longest_shift_squared);
    return stale;
  }

  void read_events(const Frame& frame) {
    for (const Event& event : frame.events) {
      const auto* collision = std::get_if<Collision>(&event.what);
      if (collision == nullptr || !event.actor || failure_) continue;
      if (!collision->other) {
        if (subjects_.includes(*event.actor)) fail(frame, *event.actor, std::nullopt);
      } else if (const std::optional<Pair> pair = judged_pair(frame, *event.actor, *collision->other)) {
        fail(frame, pair->subject, pair->other);
      }
    }
  }

  /// The two with a subject first, if their touching would count.
  std::optional<Pair> judged_pair(const Frame& frame, ActorId a, ActorId b) const {
    const ActorKind kind_a = frame.info(a).kind;
    const ActorKind kind_b = frame.info(b).kind;
    if (kind_a == kind_b && kind_a != ActorKind::vehicle) return std::nullopt;
    // Of two subjects a vehicle comes before a walker, and else the lower id.
    if (subjects_.is_all()) return std::pair(kind_a, a) < std::pair(kind_b, b) ? Pair{a, b} : Pair{b, a};
    if (subjects_.includes(a)) return Pair{a, b};
    if (subjects_.includes(b)) return Pair{b, a};
    return std::nullopt;
  }

  /// How far apart two bodies' circles may be now, and still matter before the next listing.
  double horizon() const { return least_ + 2 * std::max(leeway, longest_shift_); }

  void list_neighbours(const Frame& frame) {
    neighbours_.clear();
    entries_.clear();
    for (std::uint32_t i = 0; i < bodies_.size(); ++i) {
      bodies_[i].anchor = bodies_[i].box.centre.xy();
      if (bodies_[i].present) entries_.push_back({bodies_[i].anchor, i});
    }
    if (subjects_.is_all()) return list_all_pairs(frame);
    for (const ActorId subject : subjects_.ids()) {
      for (const PointGrid::Entry& entry : entries_) consider(frame, subject, id_at<ActorId>(entry.item));
    }
  }

  /// The larger body of each pair finds the other, so one long barrier does not widen every search.
  void list_all_pairs(const Frame& frame) {
    constexpr std::size_t usual_neighbours = 16;
    neighbours_.reserve(bodies_.size() * usual_neighbours);
    grid_.assign(entries_);
    const auto is_walker = [&](const PointGrid::Entry& entry) {
      return frame.actor_info[entry.item].kind == ActorKind::walker;
    };
    double smallest_other = infinity;
    for (const PointGrid::Entry& entry : entries_) {
      if (!is_walker(entry)) smallest_other = std::min(smallest_other, bodies_[entry.item].radius);
    }
    for (const PointGrid::Entry& entry : entries_) {
      const double radius = bodies_[entry.item].radius;
      if (is_walker(entry) && radius < smallest_other) continue;  // It would find only walkers.
      // Until there is a clearance to beat, the horizon is endless: look no further than traffic does.
      const double reach =
          2 * radius + std::min(horizon(), 2 * std::max(grid_cell, longest_shift_) + grid_cell);
      grid_.for_each_within(entry.point, reach, [&](std::uint32_t other) {
        if (std::pair(bodies_[other].radius, other) < std::pair(radius, entry.item))
          consider(frame, id_at<ActorId>(entry.item), id_at<ActorId>(other));
      });
    }
  }

  void consider(const Frame& frame, ActorId a, ActorId b) {
    const double reach = horizon() + body(a).radius + body(b).radius;
    if (a == b || distance_squared(body(a).anchor, body(b).anchor) > reach * reach) return;
    if (const std::optional<Pair> pair = judged_pair(frame, a, b)) {
      look_at(frame, neighbours_.emplace_back(Neighbours{*pair}));
    }
  }

  void look_at(const Frame& frame, Neighbours& neighbours) {
    const Body& a = body(neighbours.pair.subject);
    const Body& b = body(neighbours.pair.other);
    const double to_beat = std::max(0.0, least_ - clearance_slack);
    double apart = distance(a.box.centre.xy(), b.box.centre.xy()) - a.radius - b.radius - 2 * longest_shift_;
    if (apart <= to_beat) apart = gap_along(a, b, right_of(a.box.forward));
    if (apart <= to_beat) apart = gap_along(a, b, a.box.forward);
    if (apart <= to_beat) return measure(frame, neighbours.pair);
    neighbours.safe_until = odometer(neighbours.pair) + apart - to_beat;
  }

  void measure(const Frame& frame, Pair pair) {
    const Body& a = body(pair.subject);
    const Body& b = body(pair.other);
    if (!a.present || !b.present || failure_) return;

    double gap = clearance(a.box, b.box);
    if (a.stepped && b.stepped) gap = std::min(gap, clearance_in_passing(a, b, elapsed_));
    if (gap <= 0) return fail(frame, pair.subject, pair.other);
    if (gap >= least_) return;
    least_ = gap;
    nearest_ = pair;
    nearest_time_ = frame.time;
  }

  /// By the time of the Frame the impact has changed the velocities, so those of the one before count.
  void fail(const Frame& frame, ActorId subject, std::optional<ActorId> other) {
    const double speed =
        distance(body(subject).velocity_before, other ? body(*other).velocity_before : Vec2{});
    failure_ = failed(moment_of(frame, subject),
                      fmt::format("{} collided with {} at {}; expected no contact", called(frame, subject),
                                  other ? introduced(frame, *other) : "a part of the map", kmh(speed)),
                      -speed);
  }

  Subjects subjects_;
  std::vector<Body> bodies_;       ///< By ActorId.
  std::vector<double> odometers_;  ///< By ActorId: no point of the body has moved further.
  double time_ = 0;
  double elapsed_ = 0;
  double longest_shift_ = 0;

  std::vector<Neighbours> neighbours_;
  std::vector<PointGrid::Entry> entries_;
  PointGrid grid_{grid_cell};

  double least_ = infinity;
  Pair nearest_;
  double nearest_time_ = 0;
  std::optional<Verdict> failure_;
};

}  // namespace

std::unique_ptr<Expectation> expect(const NoCollision& options, const OracleContext& context) {
  require(context, &TraceChannels::bodies, "no_collision");
  return std::make_unique<CollisionJudge>(options);
}

}  // namespace roadtest
