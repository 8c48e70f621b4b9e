#include "roadtest/runner/run.hpp"

#include <utility>

#include "roadtest/runner/actor_manager.hpp"
#include "roadtest/runner/evaluator.hpp"
#include "roadtest/runner/story/player.hpp"

namespace roadtest {

struct Run::State {
  std::shared_ptr<const Scenario> scenario;
  Evaluator evaluator;
  ActorManager actors;
  story::Player events;
  std::optional<story::Player> storyboard{};
  std::optional<RunEnd> end{};
  std::optional<Diagnostic> error{};  ///< What stopped a step halfway. The run then has no verdict.

  explicit State(std::shared_ptr<const Scenario> shared)
      : scenario(std::move(shared)),
        evaluator(*scenario, {.town = *scenario->town}),
        actors(*scenario),
        events(story::storyboard_of(scenario->events)) {
    for (const EventSpec& event : scenario->events) {
      for (const Action& action : event.actions) actors.validate(action);
    }
    if (scenario->storyboard) play_first_pass(storyboard.emplace(scenario->storyboard));
    actors.populate();
    if (storyboard) observe_storyboard();
    try {
      judge();
    } catch (const InputError& failure) {
      throw RunError(failure.diagnostic());
    }
  }

  const Frame& frame() const { return actors.world().frame(); }

  FrameContext now() { return evaluator.context(frame()); }

  /// The first pass takes no time, so Frame 0 shows the initial actions and whatever starts at once. It comes
  /// before the other actors are placed, so that those can be placed by the entities, and keep clear of them.
  void play_first_pass(story::Player& player) {
    player.play(now(), &actors);
    player.advance(0, actors);
  }

  void step() {
    actors.sense();
    events.play(now(), &actors);
    if (storyboard) {
      storyboard->play(now(), &actors);
      storyboard->advance(scenario->step, actors);
    }
    actors.step();
    events.observe(now(), &actors);
    if (storyboard) observe_storyboard();
    judge();
  }

  void observe_storyboard() {
    storyboard->observe(now(), &actors);
    actors.world().publish();
  }

  void judge() {
    evaluator.observe(frame());
    if (evaluator.error()) throw InputError(*evaluator.error());
    end = find_end();
  }

  std::optional<RunEnd> find_end() {
    if (const std::optional<RunEnd> judged = evaluator.end()) return judged;
    if (storyboard && storyboard->has_stopped()) return RunEnd::stop_trigger;
    if (!storyboard && actors.all_done())
      return evaluator.has_failed_search() ? RunEnd::no_route : RunEnd::arrived;
    if (frame().tick >= scenario->last_tick()) return RunEnd::duration;
    return std::nullopt;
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
FrameContext Run::context() { return state_->now(); }
ActorManager& Run::actors() { return state_->actors; }
bool Run::over() const { return state_->end || state_->error; }

void Run::step() {
  for (const Event& event : frame().events) {
    if (const auto* failed = std::get_if<AgentFailed>(&event.what)) throw AgentFailure(failed->reason);
  }
  if (state_->error) throw InputError(*state_->error);
  try {
    state_->step();
  } catch (const InputError& error) {
    state_->error = error.diagnostic();
    throw RunError(error.diagnostic());
  } catch (...) {
    state_->error = {.message = "a step of this run was interrupted"};
    throw;
  }
}

CaseResult Run::conclude(CaseInfo info) {
  if (state_->error) return {.info = std::move(info), .ended = RunEnd::error, .error = state_->error};
  return state_->evaluator.conclude(frame(), std::move(info), state_->end.value_or(RunEnd::stopped));
}

}  // namespace roadtest
