// no_collision on CSV logs of random drives round a bend, against finely sampled geometry of the true motion.

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>

#include <fmt/core.h>

#include "frame_builder.hpp"
#include "roadtest/base/random.hpp"
#include "roadtest/geometry/units.hpp"
#include "roadtest/oracles/collisions.hpp"
#include "roadtest/trace/trace.hpp"
#include "support/files.hpp"

namespace roadtest::test {
namespace {

using PlanPoint = std::complex<double>;
using Outline = std::array<PlanPoint, 4>;

constexpr double log_seconds = 4;

/// A body that moves at constant acceleration on a circle round the origin. A negative speed goes the other
/// way round.
struct Circler {
  const char* name;
  const char* type;
  double length;
  double width;
  double radius;
  double start_angle = 0;
  double speed = 0;
  double acceleration = 0;

  double angle(double time) const { return start_angle + (speed + acceleration * time / 2) * time / radius; }
  PlanPoint place(double time) const { return std::polar(radius, angle(time)); }
  double yaw(double time) const { return angle(time) + std::copysign(pi / 2, speed); }

  Outline outline(double time) const {
    Outline corners{{{length, width}, {-length, width}, {-length, -width}, {length, -width}}};
    const PlanPoint centre = place(time);
    const PlanPoint heading = std::polar(0.5, yaw(time));
    for (PlanPoint& corner : corners) corner = centre + corner * heading;
    return corners;
  }
};

/// The least distance from a corner of `a` to the area of `b`.
double corner_distance(const Outline& a, const Outline& b) {
  double least = infinity;
  for (const PlanPoint corner : a) {
    bool inside = true;
    for (std::size_t i = 0; i < b.size(); ++i) {
      const PlanPoint edge = b[(i + 1) % b.size()] - b[i];
      const PlanPoint local = (corner - b[i]) * std::conj(edge) / std::norm(edge);
      inside = inside && local.imag() >= 0;
      least = std::min(least, std::norm(corner - b[i] - edge * std::clamp(local.real(), 0.0, 1.0)));
    }
    if (inside) return 0;
  }
  return std::sqrt(least);
}

double true_clearance(const Circler& a, const Circler& b) {
  constexpr int samples = 4000;
  double least = 2;  // Every partner comes nearer than this.
  for (int i = 0; i <= samples && least > 0; ++i) {
    const double time = log_seconds * i / samples;
    // The half diagonal of each body here is under 0.75 of its length.
    if (std::abs(a.place(time) - b.place(time)) - 0.75 * (a.length + b.length) > least) continue;
    const Outline first = a.outline(time);
    const Outline second = b.outline(time);
    least = std::min({least, corner_distance(first, second), corner_distance(second, first)});
  }
  return least;
}

/// A standing walker, an oncoming car or a slower car, which is abreast of `hero` at some time.
Circler random_partner(const Circler& hero, Random& random) {
  const std::size_t kind = random.below(3);
  Circler other = kind == 0 ? Circler{"kid", "walker", 0.4, 0.4} : Circler{"car", "vehicle", 4.5, 1.8};
  const double side = random.below(2) == 0 ? -1 : 1;
  other.radius = hero.radius + side * ((hero.width + other.width) / 2 + random.uniform(-0.6, 0.9));
  if (kind != 0) other.speed = hero.speed * (kind == 1 ? -1 : 0.5) * random.uniform(0.5, 1);
  const double meeting = random.uniform(0.3, log_seconds - 0.3);
  other.start_angle = hero.angle(meeting) - other.angle(meeting);
  return other;
}

/// How one log writes its rows.
struct LogStyle {
  int rate = 1;
  bool has_motion = true;  ///< False if moving actors have no yaw and no speed.
  double altitude = 0;
  double bridge = 0;  ///< How far the partner's road is above the hero's.
};

std::string rows_of(const Circler& actor, double road, const LogStyle& style, Random& random) {
  const double z = road + std::array{0.0, 0.75, 2.0}[random.below(3)];
  const double share_without_z = style.bridge > 0 ? 0 : std::array{0.0, 0.0, 0.5, 1.0}[random.below(4)];
  const std::size_t last = static_cast<std::size_t>(log_seconds) * style.rate;
  const std::size_t dropped = style.has_motion ? 1 + random.below(2 * last) : last;
  std::string rows;
  for (std::size_t i = 0; i <= last; ++i) {
    if (i == dropped && i < last) continue;
    const double time = static_cast<double>(i) / style.rate;
    const std::string motion = style.has_motion || actor.speed == 0
                                   ? fmt::format("{},{}", to_degrees(actor.yaw(time)),
                                                 std::abs(actor.speed + actor.acceleration * time))
                                   : ",";
    rows +=
        fmt::format("{},{},{},{},{},{},{},{},{}\n", time, actor.name, actor.type, actor.place(time).real(),
                    actor.place(time).imag(), random.uniform() < share_without_z ? "NaN" : std::to_string(z),
                    motion, actor.length, actor.width);
  }
  return rows;
}

Verdict no_collision_in(TraceReader& log) {
  const auto oracle = expect(NoCollision{"hero"}, {no_town(), log.header().channels});
  const Frame* last = nullptr;
  while (const Frame* frame = log.next()) {
    oracle->observe({*frame});
    last = frame;
  }
  return oracle->conclude({*last});
}

TEST(NoCollision, AgreesWithTheTrueMotionOfRandomLogs) {
  constexpr int runs = 200;
  const TempDir folder;
  int collisions = 0;
  for (int seed = 0; seed < runs; ++seed) {
    Random random = Random::stream(seed, "logs");
    const LogStyle style{.rate = std::array{1, 1, 2, 5, 20}[random.below(5)],
                         .has_motion = random.below(3) > 0,
                         .altitude = std::array{0.0, 12.0, 400.0}[random.below(3)],
                         .bridge = random.below(8) == 0 ? 6.0 : 0.0};
    Circler hero{"hero", "vehicle", 4.8, 1.9, 15 * std::pow(30, random.uniform()), random.uniform(-pi, pi)};
    hero.speed = std::sqrt(random.uniform(1, 6) * hero.radius) * (random.below(2) == 0 ? -1 : 1);
    if (style.has_motion) hero.acceleration = hero.speed * random.uniform(-0.15, 0.1);
    const Circler other = random_partner(hero, random);
    std::string log =
        "time,actor,type,x,y,z,yaw,speed,length,width\n" + rows_of(hero, style.altitude, style, random);
    log += rows_of(other, style.altitude + style.bridge, style, random);

    const Verdict verdict = no_collision_in(*open_trace(folder.write("log.csv", log)));
    if (style.bridge > 0) {
      EXPECT_TRUE(passes(verdict)) << "seed " << seed;
      continue;
    }
    EXPECT_NEAR(verdict.margin.value(), true_clearance(hero, other), 0.005) << "seed " << seed;
    EXPECT_EQ(verdict.passed, *verdict.margin > 0) << "seed " << seed;
    collisions += verdict.passed ? 0 : 1;
  }
  EXPECT_GT(collisions, runs / 4);
  EXPECT_LT(collisions, runs * 3 / 4);
}

}  // namespace
}  // namespace roadtest::test
