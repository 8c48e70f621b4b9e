#include "actor_pairing.hpp"

#include <algorithm>
#include <map>
#include <string_view>
#include <tuple>
#include <utility>

namespace roadtest {
namespace {

/// Two actors with nothing else in common are paired if they start within this many metres.
constexpr double same_start_distance = 2;

}  // namespace

ActorPairing::ActorPairing(TraceSummary trace)
    : trace_(std::move(trace)), partners_in_run_(trace_.actors.size()) {
  std::map<std::string_view, int> holders;
  for (const ActorSummary& actor : trace_.actors) ++holders[actor.info.role];
  for (const ActorSummary& actor : trace_.actors) {
    has_unique_role_.push_back(!actor.info.role.empty() && holders[actor.info.role] == 1);
  }
}

void ActorPairing::update(const Frame& frame, const std::vector<ActorState>& expected) {
  seen_.resize(frame.actor_info.size());
  partners_in_trace_.resize(frame.actor_info.size());
  std::vector<std::tuple<Match, double, ActorId, ActorId>> candidates;
  for (std::size_t i = 0; i < seen_.size(); ++i) {
    if (seen_[i] || !frame.actors[i].present || frame.actor_info[i].kind == ActorKind::prop) continue;
    seen_[i] = true;
    for (std::size_t k = 0; k < trace_.actors.size(); ++k) {
      const std::optional<TimedState>& first = trace_.actors[k].first;
      if (!first || trace_.actors[k].info.kind != frame.actor_info[i].kind) continue;
      const Vec3 there = (expected[k].present ? expected[k] : first->state).pose.position;
      const double apart = distance(frame.actors[i].pose.position, there);
      const Match found = match(frame, id_at<ActorId>(i), id_at<ActorId>(k), apart);
      if (found != Match::none) candidates.emplace_back(found, apart, id_at<ActorId>(i), id_at<ActorId>(k));
    }
  }
  std::ranges::sort(candidates);
  for (const auto& [found, apart, in_run, in_trace] : candidates) {
    // An actor that respawns in a replay keeps its name but gets a new id.
    const std::optional<ActorId> paired = partner_in_run(in_trace);
    const bool taken =
        paired && (frame.state(*paired).present || frame.info(*paired).name != frame.info(in_run).name);
    if (partner_in_trace(in_run) || taken) continue;
    partners_in_trace_[index_of(in_run)] = in_trace;
    partners_in_run_[index_of(in_trace)] = in_run;
  }
}

ActorPairing::Match ActorPairing::match(const Frame& frame, ActorId in_run, ActorId in_trace,
                                        double metres_apart) const {
  const ActorInfo& ours = frame.info(in_run);
  const ActorInfo& theirs = trace_.actors[index_of(in_trace)].info;
  const bool same_name = ours.name == theirs.name;
  const bool roles_agree = ours.role.empty() || theirs.role.empty() || ours.role == theirs.role;
  if (same_name && ours.blueprint == theirs.blueprint && roles_agree) return Match::name_and_blueprint;
  const bool same_role = ours.role == theirs.role || ours.name == theirs.role;
  if ((same_role && has_unique_role_[index_of(in_trace)]) || ours.role == theirs.name) return Match::role;
  if (metres_apart <= same_start_distance) return Match::start;
  return same_name ? Match::name : Match::none;
}

}  // namespace roadtest
