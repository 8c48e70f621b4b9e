#pragma once

#include <initializer_list>
#include <span>
#include <string>
#include <vector>

#include "roadtest/model/expectation.hpp"

namespace roadtest {

/// The actors that an expectation applies to, including actors that spawn during the run.
class ActorSelection {
 public:
  /// `actor` is a name, a role for every actor of these kinds that has it, or `all` for every actor of these
  /// kinds.
  ActorSelection(std::string actor, std::initializer_list<ActorKind> kinds);

  /// Call with each Frame. Returns `ids()`. Throws InputError if the named actor is of the wrong kind.
  std::span<const ActorId> update(const Frame& frame);

  /// The selected actors that have been present so far, sorted by id. Some may have been destroyed since.
  std::span<const ActorId> ids() const { return ids_; }
  bool includes(ActorId id) const;
  bool empty() const { return ids_.empty(); }
  bool is_all() const { return actor_ == "all"; }

  /// For a message: `ego`, or `all 12 vehicles`.
  std::string description(const Frame& frame) const;
  /// The Verdict for a selection that is still `empty()` when the run ends. Throws InputError if only actors
  /// of the wrong kind have the role.
  Verdict never_appeared(const Frame& last) const;

 private:
  bool applies_to(ActorKind kind) const;
  InputError wrong_kind(ActorKind kind) const;
  void add_new_actors(const Frame& frame);

  std::string actor_;
  std::vector<ActorKind> kinds_;
  std::size_t actors_seen_ = 0;
  std::vector<ActorId> not_yet_present_;  ///< Selected from `Frame::actor_info`, but not yet present.
  std::vector<ActorId> ids_;
};

}  // namespace roadtest
