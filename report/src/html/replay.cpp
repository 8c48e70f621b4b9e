#include "html/replay.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "html/curves.hpp"
#include "html/story.hpp"
#include "roadtest/geometry/angle.hpp"

namespace roadtest::html {
namespace {

/// So many actors keep their full detail for as long as any other is shown.
constexpr std::size_t most_featured = 12;

enum class Billing : std::uint8_t { culprit, ego, named, traffic };

/// How much of a run is shown. A coarseness multiplies each tolerance.
struct Detail {
  std::size_t actors = 0;
  double featured_coarseness = 1;
  double coarseness = 1;
  bool extras = true;  ///< Plans, and the changes of lights far from the failure.

  /// Returns false when there is no less.
  bool lessen() {
    constexpr double coarsest = 64;
    constexpr double useless = 1e6;
    if (coarseness < coarsest) {
      coarseness *= 4;
    } else if (actors > most_featured) {
      actors = std::max(most_featured, actors * 2 / 3);
    } else if (featured_coarseness < useless) {
      featured_coarseness *= 4;
      extras = featured_coarseness <= coarsest;
    } else {
      return false;
    }
    return true;
  }
};

Billing billing_of(const ActorInfo& actor, const std::optional<Moment>& failure) {
  if (failure && actor.name == failure->actor) return Billing::culprit;
  if (actor.name == "ego" || actor.role == "hero" || actor.role == "ego_vehicle") return Billing::ego;
  return actor.name.starts_with("traffic.") ? Billing::traffic : Billing::named;
}

std::optional<Vec2> position_in(const Still& still, ActorId actor) {
  if (index_of(actor) >= still.actors.size() || !still.actors[index_of(actor)].present) return std::nullopt;
  return still.actors[index_of(actor)].position;
}

class Editor {
 public:
  Editor(const Footage& footage, const std::optional<Moment>& failure, const TownView* town)
      : footage_(footage), focus_(failure ? failure->time : footage.stills.front().time) {
    rank_actors(failure);
    std::vector<ActorId> leads;
    for (const ActorId actor : featured()) {
      if (leads.empty() || billing_of(info(actor), failure) != Billing::traffic) leads.push_back(actor);
    }
    events_ = events_of(footage, leads, focus_);
    plans_ = plans_of(footage, leads, focus_, town);
  }

  Json cut(const Detail& detail) const {
    Json actors = Json::array();
    for (std::size_t rank = 0; rank < detail.actors; ++rank) {
      actors.push_back(actor(ranking_[rank], rank < most_featured, detail));
    }
    const double coarseness = detail.featured_coarseness;
    return {{"name", footage_.name},
            {"frames", footage_.stills.size()},
            {"time", series([](const Still& still) { return still.time; }, 1e-5 * coarseness, 1e-5)},
            {"tick", series([](const Still& still) { return static_cast<double>(still.tick); }, 0.1, 1)},
            {"actors", std::move(actors)},
            {"leftOut", ranking_.size() - detail.actors},
            {"lights", lights(detail.extras ? 20'000 : 2000)},
            {"events", events_},
            {"plans", detail.extras ? plans_ : Json::array()},
            {"dials", dials(coarseness)}};
  }

  std::vector<Vec2> sights() const {
    constexpr std::size_t each = 40;
    std::vector<Vec2> points;
    const auto add = [&](const Still& still, ActorId actor) {
      if (const auto position = position_in(still, actor)) points.push_back(*position);
    };
    for (const ActorId actor : featured()) add(still_at_focus(), actor);
    for (std::size_t i = 0; i <= each && !ranking_.empty(); ++i) {
      add(footage_.stills[(footage_.stills.size() - 1) * i / each], ranking_.front());
    }
    return points;
  }

 private:
  const ActorInfo& info(ActorId actor) const { return footage_.actor_info[index_of(actor)]; }
  std::span<const ActorId> featured() const {
    return std::span(ranking_).first(std::min(most_featured, ranking_.size()));
  }

  const Still& still_at_focus() const {
    const auto still = std::ranges::lower_bound(footage_.stills, focus_, {}, &Still::time);
    return still == footage_.stills.end() ? footage_.stills.back() : *still;
  }

  /// By their billing, and then by how near they are to the first of them.
  void rank_actors(const std::optional<Moment>& failure) {
    for (std::size_t i = 0; i < footage_.actor_info.size(); ++i) ranking_.push_back(id_at<ActorId>(i));
    if (ranking_.empty()) return;
    const Still& still = still_at_focus();
    const auto billing = [&](ActorId actor) { return billing_of(info(actor), failure); };
    const auto precedence = [&](ActorId actor) { return std::pair(billing(actor), info(actor).kind); };
    const Vec2 centre = position_in(still, std::ranges::min(ranking_, {}, precedence)).value_or(Vec2{});
    std::ranges::stable_sort(ranking_, {}, [&](ActorId actor) {
      const std::optional<Vec2> position = position_in(still, actor);
      return std::pair(billing(actor), position ? distance(*position, centre) : infinity);
    });
  }

  template <class Read>
  Json series(const Read& read, double tolerance, double unit) const {
    std::vector<double> values;
    values.reserve(footage_.stills.size());
    for (const Still& still : footage_.stills) values.push_back(read(still));
    return {unit, series_steps(values, tolerance, unit)};
  }

  Json actor(ActorId id, bool is_featured, const Detail& detail) const {
    const double coarseness = is_featured ? detail.featured_coarseness : detail.coarseness;
    const auto channel = [&](const auto& read, double tolerance, double unit) {
      const auto in_still = [&](const Still& still) -> double {
        return position_in(still, id) ? std::invoke(read, still.actors[index_of(id)]) : std::nan("");
      };
      return series(in_still, tolerance * coarseness, unit);
    };
    double yaw = 0;  // It runs on past a full turn, so that it can be interpolated.
    const auto next_yaw = [&](const Snapshot& seen) { return to_degrees(yaw += wrapped(seen.yaw - yaw)); };

    const ActorInfo& who = info(id);
    const auto counterpart = footage_.counterparts.find(who.name);
    Json json{{"name", who.name},
              {"role", who.role},
              {"kind", std::array{"vehicle", "walker", "prop"}.at(index_of(who.kind))},
              {"box",
               {in_units(who.half_size.x, 0.01), in_units(who.half_size.y, 0.01),
                in_units(who.box_centre.x, 0.01), in_units(who.box_centre.y, 0.01)}},
              {"x", channel([](const Snapshot& seen) { return seen.position.x; }, 0.008, 0.01)},
              {"y", channel([](const Snapshot& seen) { return seen.position.y; }, 0.008, 0.01)},
              {"yaw", channel(next_yaw, 0.2, 0.1)},
              {"speed", channel(&Snapshot::speed, 0.005, 0.002)}};
    if (counterpart != footage_.counterparts.end()) json["counterpart"] = counterpart->second;
    if (who.kind == ActorKind::vehicle && footage_.channels.controls && (is_featured || coarseness == 1)) {
      json["throttle"] = channel(&Snapshot::throttle, 0.003, 0.002);
      json["brake"] = channel(&Snapshot::brake, 0.003, 0.002);
      json["steer"] = channel(&Snapshot::steer, 0.003, 0.002);
    }
    return json;
  }

  Json dials(double coarseness) const {
    Json all = Json::array();
    for (std::size_t index = 0; index < footage_.dials.size(); ++index) {
      const Dial& dial = footage_.dials[index];
      const double bound = std::abs(dial.above.value_or(dial.below.value_or(0)));
      const double unit = bound > 0 && bound < 0.1 ? 1e-6 : 1e-3;
      const auto read = [&](const Still& still) { return still.readings[index]; };
      all.push_back({{"check", dial.check},
                     {"text", dial.text},
                     {"above", or_null(dial.above)},
                     {"below", or_null(dial.below)},
                     {"values", series(read, 2 * unit * coarseness, unit)}});
    }
    return all;
  }

  /// Milliseconds, signal and state. Where there are too many, those about the failure, after the state
  /// that each light had by then.
  Numbers lights(std::ptrdiff_t most) const {
    const std::vector<LightChange>& changes = footage_.light_changes;
    const auto now = std::ranges::upper_bound(changes, focus_, {}, &LightChange::time);
    const auto first = now - std::min(most / 2, now - changes.begin());
    const auto last = first + std::min(most, changes.end() - first);
    std::map<std::size_t, const LightChange*> before;
    for (const LightChange& change : std::span(changes.begin(), first)) before[change.signal] = &change;

    Numbers numbers;
    const auto add = [&](double time, std::size_t signal, LightState state) {
      numbers.insert(numbers.end(), {in_units(time, 1e-3), static_cast<std::int64_t>(signal),
                                     static_cast<std::int64_t>(state)});
    };
    for (const auto& [signal, change] : before) add(first->time, signal, change->state);
    for (const LightChange& change : std::span(first, last)) {
      add(change.time, change.signal, change.state);
      before[change.signal] = &change;
    }
    if (last == changes.end()) return numbers;
    for (const auto& [signal, change] : before) add(last->time, signal, LightState::off);
    return numbers;
  }

  const Footage& footage_;
  double focus_;
  std::vector<ActorId> ranking_;
  Json events_;
  Json plans_;
};

}  // namespace

Replay edit_replay(const Footage& footage, const std::optional<Moment>& failure, const TownView* town,
                   std::size_t bytes) {
  const Editor editor(footage, failure, town);
  Detail detail{.actors = footage.actor_info.size()};
  std::string json = embeddable(editor.cut(detail));
  while (json.size() > bytes && detail.lessen()) json = embeddable(editor.cut(detail));
  return {std::move(json), editor.sights()};
}

}  // namespace roadtest::html
