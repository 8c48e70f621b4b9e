#include "roadtest/walkers/crowd.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "walker.hpp"

namespace roadtest {

using walkers::Walker;

class Crowd::Manager {
 public:
  Manager(const TownView& town, const SearchBudget& budget, const Quirks& quirks)
      : town_(town), context_{.budget = budget, .quirks = quirks} {
    check_budget(budget);
  }

  void add(const World& world, ActorId actor, const WalkerOptions& options, Random random) {
    const Frame& frame = world.frame();
    if (index_of(actor) >= frame.actor_info.size() || !frame.state(actor).present) {
      throw InputError(fmt::format("there is no actor {}", index_of(actor)));
    }
    if (frame.info(actor).kind != ActorKind::walker) {
      throw InputError(fmt::format("\"{}\" is not a walker, so it cannot walk", frame.info(actor).name));
    }
    context_.mesh = &town_.mesh();
    Walker walker(world, *context_.mesh, actor, options, random);
    remove(actor);
    members_.insert(lower_bound_of(actor), std::move(walker));
  }

  void remove(ActorId actor) {
    if (contains(actor)) members_.erase(lower_bound_of(actor));
  }

  bool contains(ActorId actor) const { return std::ranges::binary_search(members_, actor, {}, &Walker::id); }

  Walker& member(ActorId actor) {
    if (!contains(actor)) throw InputError(fmt::format("actor {} is not in the crowd", index_of(actor)));
    return *lower_bound_of(actor);
  }

  bool done(ActorId actor) const {
    return !contains(actor) || std::ranges::lower_bound(members_, actor, {}, &Walker::id)->done();
  }

  void go_to(World& world, ActorId actor, Vec3 goal) { member(actor).go_to(world, context_, goal); }

  void step(World& world) {
    const Frame& frame = world.frame();
    std::erase_if(members_, [&](const Walker& walker) { return !frame.state(walker.id()).present; });
    if (members_.empty()) return;
    context_.avoidance.update(frame);
    for (Walker& walker : members_) walker.step(world, context_);
  }

 private:
  std::vector<Walker>::iterator lower_bound_of(ActorId actor) {
    return std::ranges::lower_bound(members_, actor, {}, &Walker::id);
  }

  const TownView& town_;
  walkers::CrowdContext context_;
  std::vector<Walker> members_;  ///< Sorted by ActorId.
};

Crowd::Crowd(const TownView& town, const SearchBudget& budget, const Quirks& quirks)
    : manager_(std::make_unique<Manager>(town, budget, quirks)) {}
Crowd::~Crowd() = default;
Crowd::Crowd(const Crowd&) = default;
Crowd::Crowd(Crowd&&) noexcept = default;
Crowd& Crowd::operator=(const Crowd&) = default;
Crowd& Crowd::operator=(Crowd&&) noexcept = default;

void Crowd::add(const World& world, ActorId actor, const WalkerOptions& options, Random random) {
  manager_->add(world, actor, options, random);
}

void Crowd::remove(ActorId actor) { manager_->remove(actor); }
bool Crowd::contains(ActorId actor) const { return manager_->contains(actor); }
void Crowd::go_to(World& world, ActorId actor, Vec3 goal) { manager_->go_to(world, actor, goal); }
void Crowd::set_speed(ActorId actor, double speed) { manager_->member(actor).set_speed(speed); }
bool Crowd::done(ActorId actor) const { return manager_->done(actor); }
void Crowd::step(World& world) { manager_->step(world); }

}  // namespace roadtest
