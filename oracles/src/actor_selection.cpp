#include "actor_selection.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "roadtest/base/diagnostic.hpp"
#include "roadtest/base/text.hpp"
#include "verdicts.hpp"
#include "wording.hpp"

namespace roadtest {
namespace {

std::string either_of(std::span<const ActorKind> kinds) {
  std::vector<std::string> words;
  for (const ActorKind kind : kinds) words.emplace_back(noun(kind));
  return listed(words);
}

bool is_called(const ActorInfo& info, std::string_view word) {
  return !word.empty() && (info.name == word || info.role == word);
}

}  // namespace

ActorSelection::ActorSelection(std::string actor, std::initializer_list<ActorKind> kinds)
    : actor_(std::move(actor)), kinds_(kinds) {}

std::span<const ActorId> ActorSelection::update(const Frame& frame) {
  if (frame.actor_info.size() > actors_seen_) add_new_actors(frame);
  std::erase_if(not_yet_present_, [&](ActorId id) {
    if (!frame.state(id).present) return false;
    ids_.insert(std::ranges::upper_bound(ids_, id), id);
    return true;
  });
  return ids_;
}

bool ActorSelection::includes(ActorId id) const { return std::ranges::binary_search(ids_, id); }

std::string ActorSelection::description(const Frame& frame) const {
  if (ids_.size() == 1) return subject_name(frame, ids_.front());
  return fmt::format("all {} {}s{}", ids_.size(), kinds_.size() == 1 ? noun(kinds_.front()) : "actor",
                     is_all() ? "" : fmt::format(" called \"{}\"", actor_));
}

Verdict ActorSelection::never_appeared(const Frame& last) const {
  if (is_all()) return untested(last, fmt::format("no {} ever appeared", either_of(kinds_)));
  std::vector<std::string> known;
  for (const ActorInfo& info : last.actor_info) {
    if (!applies_to(info.kind)) {
      if (not_yet_present_.empty() && is_called(info, actor_)) throw wrong_kind(info.kind);
      continue;
    }
    if (!info.role.empty() && std::ranges::find(known, info.role) == known.end()) known.push_back(info.role);
    known.push_back(info.name);
  }
  std::string hint = not_yet_present_.empty() ? near_suggestion(actor_, known) : "";
  if (hint.empty() && not_yet_present_.empty() && !known.empty())
    hint = "; the actors that did are " + listed(known, "and");
  return untested(last, fmt::format("\"{}\" never appeared{}", actor_, hint));
}

bool ActorSelection::applies_to(ActorKind kind) const {
  return std::ranges::find(kinds_, kind) != kinds_.end();
}

void ActorSelection::add_new_actors(const Frame& frame) {
  for (; actors_seen_ < frame.actor_info.size(); ++actors_seen_) {
    const ActorInfo& info = frame.actor_info[actors_seen_];
    if (!is_all() && !is_called(info, actor_)) continue;
    if (applies_to(info.kind)) {
      not_yet_present_.push_back(id_at<ActorId>(actors_seen_));
    } else if (!is_all() && info.name == actor_) {
      throw wrong_kind(info.kind);
    }
  }
}

InputError ActorSelection::wrong_kind(ActorKind kind) const {
  return InputError(
      fmt::format("\"{}\" is a {}, but this expectation needs a {}", actor_, noun(kind), either_of(kinds_)));
}

}  // namespace roadtest
