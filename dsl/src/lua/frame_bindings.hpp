#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lua/sandbox.hpp"
#include "roadtest/model/expectation.hpp"

namespace roadtest::dsl {

/// Exposes a Frame to Lua: `time`, the actors and their fields, and functions such as `distance` and `since`.
class FrameBindings {
 public:
  /// The sandbox must outlive the bindings.
  FrameBindings(Sandbox& sandbox, std::function<bool(std::string_view)> is_actor_name);
  FrameBindings(const FrameBindings&) = delete;
  FrameBindings& operator=(const FrameBindings&) = delete;

  /// Sets the map and the trace channels that expressions may read. The town must outlive the bindings.
  void attach(const OracleContext& oracle_context);

  void declare_event(std::string name) { fired_at_.try_emplace(std::move(name), std::nullopt); }
  /// Records when events fire, for `since`. Call it with every Frame.
  void record_events(const Frame& frame);
  void copy_event_times(const FrameBindings& other) { fired_at_ = other.fired_at_; }

  /// Sets the Frame that the next Lua call reads. The Frame must outlive that call.
  void begin_call(const Frame& frame);
  /// Whether the last call read a field or a measure of an absent actor, and so got NaN.
  bool read_absent_actor() const { return read_absent_actor_; }
  /// Whether the last call asked `since` about an event that has not fired, and so got NaN.
  bool read_unfired_event() const { return read_unfired_event_; }

  /// Pushes the named actor's userdata. Returns false, and pushes nothing, if no actor can have that name.
  bool push_actor(std::string_view name);
  /// Throws InputError for a field that actors do not have.
  static void require_field(std::string_view field);

 private:
  struct Actor {
    std::string name;
    int reference = 0;                ///< The key of the actor's userdata in the Lua registry.
    std::optional<ActorId> id{};      ///< Cached once the actor has appeared in a Frame.
    std::size_t actors_searched = 0;  ///< The size of `Frame::actor_info` at the last search for the name.
  };

  using PairMeasure = double (*)(const Frame&, ActorId, ActorId);

  void define_measure(const char* name, bool needs_bodies, PairMeasure measure);
  void define_functions();
  void push_field();
  void push_light();
  void push_on_road();
  void push_since();

  std::size_t handle_of(std::string_view name);
  Actor& actor_argument(int index);
  std::optional<ActorId> id_if_present(Actor& actor) const;
  /// The id of the actor at stack position `index`. An absent actor has none, and sets `read_absent_actor`.
  std::optional<ActorId> read_actor(int index);
  const Frame& frame() const { return *frame_; }
  const Map& map() const { return town_->map(); }

  Sandbox& sandbox_;
  lua_State* lua_;
  std::function<bool(std::string_view)> is_actor_name_;
  const TownView* town_ = nullptr;
  TraceChannels channels_;
  const Frame* frame_ = nullptr;
  bool read_absent_actor_ = false;
  bool read_unfired_event_ = false;
  std::map<std::string, std::optional<double>, std::less<>> fired_at_;  ///< Each event's time, in seconds.
  std::vector<Actor> actors_;  ///< Indexed by the handle that an actor's userdata holds.
  std::map<std::string, std::size_t, std::less<>> handles_;
  std::map<std::string, SignalId, std::less<>> lights_;  ///< A cache of the lights, by OpenDRIVE id.
};

/// Defines `kmh`, which a Lua file may also use while it loads.
void define_units(Sandbox& sandbox);

}  // namespace roadtest::dsl
