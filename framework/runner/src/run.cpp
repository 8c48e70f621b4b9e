#include "roadtest/runner/run.hpp"

#include <cmath>
#include <utility>

#include "roadtest/runner/actor_manager.hpp"
#include "roadtest/runner/evaluator.hpp"

namespace roadtest {
namespace {

/// The first tick at or after the duration, allowing for rounding.
std::int64_t last_tick_of(const Scenario& scenario) {
  return static_cast<std::int64_t>(std::ceil(scenario.duration / scenario.step - 1e-6));
}

}  // namespace

struct Run::State {
  std::shared_ptr<const Scenario> scenario;
  Evaluator evaluator;
  ActorManager actors;
  std::vector<const EventSpec*> waiting_events{};
  std::vector<const EventSpec*> due_events{};  ///< Scratch space of `fire_events`.
  bool over = false;

  explicit State(std::shared_ptr<const Scenario> shared)
      : scenario(std::move(shared)), evaluator(*scenario, {.town = *scenario->town}), actors(*scenario) {
    for (const EventSpec& event : scenario->events) {
      for (const Action& action : event.actions) actors.validate(action);
      waiting_events.push_back(&event);
    }
    actors.world().publish();
    judge();
  }

  const Frame& frame() const { return actors.world().frame(); }
  FrameContext context() { return evaluator.context(frame()); }

  void fire_events() {
    // Every condition is evaluated before any action changes the world.
    due_events.clear();
    std::erase_if(waiting_events, [&](const EventSpec* event) {
      const bool due = holds(event->when, context());
      if (due) due_events.push_back(event);
      return due;
    });
    for (const EventSpec* event : due_events) fire(*event);
  }

  void fire(const EventSpec& event) {
    try {
      for (const Action& action : event.actions) actors.apply(action);
      actors.world().report({.what = Fired{event.name}});
    } catch (const InputError& error) {
      actors.world().report({.what = ActionFailed{event.name, error.diagnostic().message}});
    }
  }

  void judge() {
    evaluator.observe(frame());
    over = frame().tick >= last_tick_of(*scenario) || actors.all_done() ||
           (scenario->end_when && holds(*scenario->end_when, context())) || evaluator.has_ended();
  }
};

Run::Run(std::shared_ptr<const Scenario> scenario) : state_(std::make_unique<State>(std::move(scenario))) {}
Run::Run(const Run& other) = default;
Run::Run(Run&& other) noexcept = default;
Run& Run::operator=(const Run& other) = default;
Run& Run::operator=(Run&& other) noexcept = default;
Run::~Run() = default;

const Scenario& Run::scenario() const { return *state_->scenario; }
const Frame& Run::frame() const { return state_->frame(); }
FrameContext Run::context() { return state_->context(); }
ActorManager& Run::actors() { return state_->actors; }
bool Run::over() const { return state_->over; }

void Run::step() {
  for (const Event& event : frame().events) {
    if (const auto* failed = std::get_if<AgentFailed>(&event.what)) throw AgentFailure(failed->reason);
  }
  state_->fire_events();
  state_->actors.step();
  state_->judge();
}

CaseResult Run::conclude(CaseInfo info) { return state_->evaluator.conclude(frame(), std::move(info)); }

}  // namespace roadtest
