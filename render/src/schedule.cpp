#include "schedule.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "roadtest/trace/sampler.hpp"
#include "sensor_player.hpp"

namespace roadtest::render {
namespace {

constexpr double animation_fps = 10;

/// True if one file can hold the readings of both.
bool have_one_shape(const SensorOptions& first, const SensorOptions& second) {
  if (type_name(first) != type_name(second)) return false;
  const auto* a = std::get_if<CameraOptions>(&first);
  const auto* b = std::get_if<CameraOptions>(&second);
  return a == nullptr || (a->width == b->width && a->height == b->height);
}

/// Whether the actor and its sensor are there in a Frame.
struct Presence {
  bool of_actor = false;
  bool of_sensor = false;
};

class Scheduler {
 public:
  Scheduler(const Source& source, const ChosenSensor& chosen)
      : source_(source), chosen_(chosen), actor_(source.summary.actors[index_of(chosen.actor)]) {}

  /// The latest reading at or before `time`.
  Schedule at(double time, bool needs_actor) const {
    Schedule schedule;
    std::size_t latest = 0;
    const Presence presence = for_each_reading(time, [&](std::size_t position, double when) {
      latest = position;
      schedule = {.count = 1, .first = when, .last = when};
    });
    if (schedule.count == 0 || !presence.of_sensor || (needs_actor && !presence.of_actor))
      throw no_reading("--at", fmt::format("at {:.2f} s", time), presence);
    schedule.is_chosen.resize(latest + 1);
    schedule.is_chosen.back() = true;
    if (time - schedule.first > source_.summary.step - same_time)
      schedule.reason = fmt::format("the latest reading by {:.2f} s", time);
    return schedule;
  }

  Schedule at_default_time() const {
    const double time = actor_.default_time(chosen_.attachment);
    Schedule schedule = at(time, false);
    if (!schedule.reason.empty()) schedule.reason += ", ";
    schedule.reason += time == actor_.collision ? "its first collision" : "halfway through";
    return schedule;
  }

  /// With `fps`, the first reading of each 1 / `fps` seconds.
  Schedule between(double from, double to, std::optional<double> fps) const {
    Schedule schedule;
    double next = from;
    const Presence presence = for_each_reading(to, [&](std::size_t position, double when) {
      if (when < next - same_time) return;
      if (fps) next = from + (std::floor((when + same_time - from) * *fps) + 1) / *fps;
      schedule.is_chosen.resize(position + 1);
      schedule.is_chosen.back() = true;
      if (schedule.count++ == 0) schedule.first = when;
      schedule.last = when;
    });
    if (schedule.count == 0)
      throw no_reading("", fmt::format("from {:.2f} s to {:.2f} s", from, to), presence);
    return schedule;
  }

 private:
  /// Calls `visit(position, time)` for each reading up to `end`. Returns what is present then.
  template <class Visit>
  Presence for_each_reading(double end, const Visit& visit) const {
    const std::unique_ptr<TraceReader> reader = source_.open();
    SensorPlayer player(*source_.town, chosen_.actor, chosen_.sensor, chosen_.is_carried);
    Presence presence;
    for (std::size_t position = 0;; ++position) {
      const Frame* frame = reader->next();
      if (frame == nullptr || frame->time > end + same_time) return presence;
      const bool is_due = player.observe(*frame);
      presence = {index_of(chosen_.actor) < frame->actors.size() && frame->state(chosen_.actor).present,
                  player.is_attached()};
      if (!is_due) continue;
      if (!have_one_shape(chosen_.sensor.spec.options, player.sensor().spec.options)) {
        throw InputError(fmt::format("at {:.2f} s the sensor \"{}\" gives way to one of another type or size",
                                     frame->time, chosen_.sensor.spec.name));
      }
      visit(position, frame->time);
    }
  }

  InputError no_reading(const char* option, const std::string& when, Presence presence) const {
    if (presence.of_actor) {
      const auto [since, until] = chosen_.attachment;
      const std::string end = until < infinity ? fmt::format(", and it is detached at {:.2f} s", until) : "";
      return {{.file = option},
              fmt::format("the sensor has no reading {}; its first is at {:.2f} s{}", when, since, end)};
    }
    const std::string last = source_.summary.is_partial && actor_.last == source_.summary.end
                                 ? ""
                                 : fmt::format(" and last at {:.2f} s", actor_.last);
    return {{.file = option},
            fmt::format("\"{}\" is absent {}; it is first present at {:.2f} s{}", actor_.info.name, when,
                        *actor_.first, last)};
  }

  const Source& source_;
  const ChosenSensor& chosen_;
  const ActorHistory& actor_;
};

}  // namespace

Schedule make_schedule(const Source& source, const ChosenSensor& chosen, const RenderOptions& options,
                       Layout layout) {
  const SourceSummary& summary = source.summary;
  require_times_within(options, summary.start, summary.end);
  const Scheduler scheduler(source, chosen);
  if (options.at) return scheduler.at(*options.at, true);
  if (layout == Layout::single) return scheduler.at_default_time();
  const std::optional<double> fps =
      layout == Layout::animation ? options.fps.value_or(animation_fps) : options.fps;
  return scheduler.between(options.from.value_or(summary.start), options.to.value_or(summary.end), fps);
}

}  // namespace roadtest::render
