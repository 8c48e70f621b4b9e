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

/// Shows a Frame to Lua: `time`, the actors and their fields, and the functions that measure them.
/// What is asked of an absent actor is NaN, and is noted in `missed_an_actor`.
class FrameBindings {
 public:
  /// `may_appear` tells which names are actors'. The sandbox must outlive the scene.
  FrameBindings(Sandbox& sandbox, std::function<bool(std::string_view)> may_appear);
  FrameBindings(const FrameBindings&) = delete;
  FrameBindings& operator=(const FrameBindings&) = delete;

  /// The town must outlive the scene's use.
  void use(const OracleContext& oracle_context);
  /// Notes which events fire in it. Every Frame must come here or to `show`.
  void note(const Frame& frame);
  /// The Frame must last until Lua has been called.
  void show(const Frame& frame);
  bool missed_an_actor() const { return missed_; }
  /// Whether `since` was NaN, for an event that has not fired.
  bool awaits_an_event() const { return awaiting_; }
  void add_event(std::string name) { fired_at_.try_emplace(std::move(name), std::nullopt); }

  /// Pushes the actor of that name, if one may appear.
  bool push_actor(std::string_view name);
  /// Refuses a field that actors do not have.
  static void require_field(std::string_view field);

 private:
  struct Actor {
    std::string name;
    int reference = 0;  ///< Of its userdata.
    std::optional<ActorId> id{};
    std::size_t actors_searched = 0;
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
  std::optional<ActorId> whereabouts(Actor& actor) const;
  std::optional<ActorId> needed(int index);
  const Frame& frame() const;
  const Map& map() const;

  Sandbox& sandbox_;
  lua_State* lua_;
  std::function<bool(std::string_view)> may_appear_;
  const TownView* town_ = nullptr;
  TraceChannels channels_;
  const Frame* frame_ = nullptr;
  bool missed_ = false;
  bool awaiting_ = false;
  std::map<std::string, std::optional<double>, std::less<>> fired_at_;
  std::vector<Actor> actors_;
  std::map<std::string, std::size_t, std::less<>> by_name_;
  std::map<std::string, SignalId, std::less<>> lights_;
};

/// Defines `kmh`, which a Lua file may also use while it loads.
void define_units(Sandbox& sandbox);

}  // namespace roadtest::dsl
