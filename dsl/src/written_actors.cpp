#include "written_actors.hpp"

#include <algorithm>

namespace roadtest::dsl {

std::span<Node> actions_of(Node& event) {
  Node* actions = event.find("action") != nullptr ? event.find("action") : event.find("actions");
  return actions != nullptr ? items_of(*actions) : std::span<Node>();
}

std::vector<WrittenActor> actors_in(Node& scenario) {
  std::vector<WrittenActor> actors;
  if (Node* declared = scenario.find("actors")) {
    for (Entry& actor : declared->entries) actors.push_back({actor.key, &actor.value});
  }
  Node* events = scenario.find("events");
  if (events == nullptr) return actors;
  for (Node& event : items_of(*events)) {
    for (Node& action : actions_of(event)) {
      Node* spawn = action.find("spawn");
      if (spawn == nullptr) continue;
      const Node* name = spawn->find("name") != nullptr ? spawn->find("name") : spawn->find("actor");
      if (name != nullptr) actors.push_back({name->text, spawn, &event});
    }
  }
  return actors;
}

std::vector<std::string> actor_names_in(const Node& scenario) {
  std::vector<std::string> names;
  std::ranges::transform(actors_in(const_cast<Node&>(scenario)), std::back_inserter(names),
                         &WrittenActor::name);
  return names;
}

}  // namespace roadtest::dsl
