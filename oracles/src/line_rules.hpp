#pragma once

#include <string>
#include <vector>

#include "line_watch.hpp"
#include "offences.hpp"
#include "roadtest/geometry/units.hpp"
#include "roadtest/oracles/traffic_rules.hpp"
#include "subjects.hpp"

namespace roadtest {

/// A rule about passing the lines of one kind of signal. Its verdict is the first offence.
class LineRule : public Expectation {
 public:
  void observe(const FrameContext& now) final;
  Verdict conclude(const FrameContext& end) final;

  /// Makes it go on after the first offence.
  void count_every_offence() { stops_at_first_ = false; }
  std::span<const Offence> offences() const { return offences_.proven(); }

 protected:
  LineRule(const Map& map, SignalKind kind, std::string actor, double range, Probe probe = Probe::front);

  /// Called for each vehicle that has some encounter.
  virtual void judge(const Frame& frame, ActorId vehicle, std::span<const Encounter> encounters) = 0;
  virtual Verdict without_offence(const Frame& last, const std::string& who) const = 0;

  const Map& map() const { return *map_; }
  const LineWatch& watch() const { return watch_; }
  double range() const { return range_; }
  void narrow_range(double range) { range_ = range; }
  void charge(ActorId vehicle, std::span<const SignalLine* const> lines, Verdict failure);

 private:
  const Map* map_;
  Subjects subjects_;
  LineWatch watch_;
  double range_;
  Offences offences_;
  bool stops_at_first_ = true;
};

class LightRule final : public CopyableExpectation<LightRule, LineRule> {
 public:
  LightRule(const ObeysLights& options, const Map& map, Probe probe = Probe::front);

 private:
  void judge(const Frame& frame, ActorId vehicle, std::span<const Encounter> encounters) override;
  Verdict without_offence(const Frame& last, const std::string& who) const override;

  double nearest_red_ = infinity;
  std::size_t passages_ = 0;
  std::size_t dark_passages_ = 0;  ///< At lines whose lights all showed nothing.
};

class StopSignRule final : public CopyableExpectation<StopSignRule, LineRule> {
 public:
  StopSignRule(const ObeysStopSigns& options, const Map& map);

 private:
  /// A vehicle's stay within reach of one line.
  struct Approach {
    const SignalLine* line = nullptr;
    double lowest_speed = infinity;
    std::int64_t last_tick = 0;
  };

  void judge(const Frame& frame, ActorId vehicle, std::span<const Encounter> encounters) override;
  Verdict without_offence(const Frame& last, const std::string& who) const override;

  double rest_speed_;
  PerActor<std::vector<Approach>> approaches_;
  std::size_t halts_ = 0;
  double margin_ = infinity;
};

}  // namespace roadtest
