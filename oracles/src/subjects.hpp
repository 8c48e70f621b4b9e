#pragma once

#include <initializer_list>
#include <span>
#include <string>
#include <vector>

#include "roadtest/model/expectation.hpp"

namespace roadtest {

/// The actors that an expectation is about, followed as the cast grows.
class Subjects {
 public:
  /// `actor` is a name, a role, or `all` for everyone of these kinds.
  Subjects(std::string actor, std::initializer_list<ActorKind> kinds);

  /// Call it with each Frame. Returns `ids()`. Throws InputError when the named actor is of another kind.
  std::span<const ActorId> update(const Frame& frame);

  /// In order, all who have been present so far. Some may be gone by now.
  std::span<const ActorId> ids() const { return ids_; }
  bool includes(ActorId id) const;
  bool empty() const { return ids_.empty(); }
  bool is_all() const { return actor_ == "all"; }

  /// For a message: `ego`, or `all 12 vehicles`.
  std::string who(const Frame& frame) const;
  /// The verdict for when it is still `empty()` at the end.
  Verdict never_appeared(const Frame& last) const;

 private:
  bool applies_to(ActorKind kind) const;
  void look_through_newcomers(const Frame& frame);

  std::string actor_;
  std::vector<ActorKind> kinds_;
  std::size_t cast_size_ = 0;
  std::vector<ActorId> awaited_;  ///< In the cast, but not yet seen.
  std::vector<ActorId> ids_;
};

}  // namespace roadtest
