#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "roadtest/oracles/comparison.hpp"

namespace roadtest {

/// Which events a trace can hold.
struct EventKinds {
  bool collisions = false;
  bool plans = false;  ///< Whether the trace can hold events other than collisions.
  bool lights = false;
};

/// What happened in a trace: each event, the start of each contact, and each change of a light.
class EventLog {
 public:
  struct Entry {
    double time = 0;
    std::string what;
  };

  EventLog(EventKinds kinds, std::vector<std::string> signals)
      : kinds_(kinds), signals_(std::move(signals)) {}

  void observe(const Frame& frame);

  /// `name` returns an actor's name, or nothing for an actor to ignore. Events of only ignored actors are
  /// left out.
  std::vector<Entry> entries(const std::function<std::optional<std::string>(ActorId)>& name) const;

 private:
  struct Record {
    double time = 0;
    std::optional<ActorId> actor;
    std::optional<ActorId> other;
    std::string what;
  };
  struct Contact {
    ActorId actor{};
    std::optional<ActorId> other;
    double time = 0;  ///< When the contact was last reported.
  };

  bool starts_contact(const Contact& contact);

  EventKinds kinds_;
  std::vector<std::string> signals_;
  std::vector<LightState> lights_;
  std::vector<Contact> contacts_;
  std::vector<Record> records_;
};

/// The entries of either list that have no equal entry in the other list at about the same time.
std::vector<UnmatchedEvent> unmatched_events(std::vector<EventLog::Entry> first,
                                             std::vector<EventLog::Entry> second);

}  // namespace roadtest
