#include "event_log.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include <fmt/core.h>

namespace roadtest {
namespace {

/// In seconds: equal events this close in time match, and a shorter pause does not end a contact.
constexpr double match_window = 0.5;

}  // namespace

void EventLog::observe(const Frame& frame) {
  for (const Event& event : frame.events) {
    if (const auto* collision = std::get_if<Collision>(&event.what)) {
      if (kinds_.collisions && starts_contact({*event.actor, collision->other, frame.time})) {
        records_.push_back({frame.time, event.actor, collision->other, "collision"});
      }
    } else if (kinds_.plans) {
      const auto* fired = std::get_if<Fired>(&event.what);
      records_.push_back(
          {frame.time, event.actor, std::nullopt,
           fired != nullptr ? fmt::format("\"{}\" fires", fired->name) : std::string(kind_name(event))});
    }
  }
  if (!kinds_.lights || frame.lights == lights_) return;
  for (std::size_t i = 0; i < std::min({lights_.size(), frame.lights.size(), signals_.size()}); ++i) {
    if (frame.lights[i] == lights_[i]) continue;
    records_.push_back(
        {.time = frame.time, .what = fmt::format("light {} turns {}", signals_[i], name(frame.lights[i]))});
  }
  lights_ = frame.lights;
}

bool EventLog::starts_contact(const Contact& contact) {
  std::erase_if(contacts_, [&](const Contact& old) { return contact.time - old.time > match_window; });
  const auto ended = std::erase_if(contacts_, [&](const Contact& old) {
    return old.actor == contact.actor && old.other == contact.other;
  });
  contacts_.push_back(contact);
  return ended == 0;
}

std::vector<EventLog::Entry> EventLog::entries(
    const std::function<std::optional<std::string>(ActorId)>& name) const {
  std::vector<Entry> entries;
  for (const Record& record : records_) {
    const std::optional<std::string> actor = record.actor ? name(*record.actor) : std::nullopt;
    const std::optional<std::string> other = record.other ? name(*record.other) : std::nullopt;
    if (!record.actor) {
      entries.push_back({record.time, record.what});
    } else if (actor && other) {
      entries.push_back({record.time, fmt::format("{}: {} with {}", std::min(*actor, *other), record.what,
                                                  std::max(*actor, *other))});
    } else if (actor || other) {
      entries.push_back({record.time, fmt::format("{}: {}", actor ? *actor : *other, record.what)});
    }
  }
  return entries;
}

std::vector<UnmatchedEvent> unmatched_events(std::vector<EventLog::Entry> first,
                                             std::vector<EventLog::Entry> second) {
  const auto order = [](const EventLog::Entry& entry) { return std::tie(entry.what, entry.time); };
  std::ranges::sort(first, {}, order);
  std::ranges::sort(second, {}, order);
  std::vector<UnmatchedEvent> unmatched;
  auto a = first.begin();
  auto b = second.begin();
  while (a != first.end() || b != second.end()) {
    const bool both = a != first.end() && b != second.end();
    if (both && a->what == b->what && std::abs(a->time - b->time) <= match_window) {
      ++a;
      ++b;
      continue;
    }
    const bool in_first = both ? order(*a) < order(*b) : a != first.end();
    const EventLog::Entry& entry = in_first ? *a++ : *b++;
    unmatched.push_back({entry.time, entry.what, in_first});
  }
  std::ranges::stable_sort(unmatched, {}, &UnmatchedEvent::time);
  return unmatched;
}

}  // namespace roadtest
