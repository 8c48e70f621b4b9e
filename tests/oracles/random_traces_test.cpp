// Random departures from a stored trace, judged by matches_trace and by its negation.

#include <cmath>

#include "random_drives.hpp"
#include "roadtest/oracles/compare.hpp"
#include "roadtest/oracles/logic.hpp"
#include "support/files.hpp"

namespace roadtest::test {
namespace {

TEST(RandomDrives, MatchesTraceAndFailsAreOpposites) {
  const TempDir folder;
  for_many_seeds([&](Random& random) {
    const Vec3 start{random.uniform(-500, 500), random.uniform(-500, 500), 0};
    const Vec2 velocity = direction(random.uniform(-pi, pi)) * random.uniform(0, 60);
    const double step = random.uniform(0.02, 1);
    const double duration = whole_number(random, 2, 20) * step;
    const double departure = whole_number(random, 1, static_cast<int>(std::lround(duration / step))) * step;
    const Vec3 error = with_z(direction(random.uniform(-pi, pi)) * random.uniform(0, 0.2), 0);

    // The trace is at another step than the run, so that it must be interpolated.
    const MatchesTrace rule{.file = folder.path() / "stored.trace"};
    FrameBuilder stored;
    stored.drive(stored.car("ego", start), velocity, duration, duration / whole_number(random, 1, 20));
    std::filesystem::remove(rule.file);
    stored.judge(MatchesTrace{.file = rule.file, .update = true}, street());

    FrameBuilder run;
    run.drive(run.car("ego", start), velocity, departure, step);
    run.state(ego).pose.position += error;
    run.advance(duration - departure, step);

    const bool lawful = length(error) <= 0.1;
    const Verdict verdict = run.judge(rule);
    EXPECT_TRUE(lawful ? passes(verdict) : fails_at(verdict, departure, "position"));
    const Verdict negated =
        run.judge(Fails{[&](const OracleContext& context) { return expect(rule, context); }});
    EXPECT_EQ(negated.passed, !lawful);
    EXPECT_EQ(negated.margin.value_or(0), -verdict.margin.value_or(0));
    return lawful;
  });
}

}  // namespace
}  // namespace roadtest::test
