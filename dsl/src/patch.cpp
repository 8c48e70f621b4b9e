#include "patch.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "roadtest/base/text.hpp"

namespace roadtest::dsl {
namespace {

using Merge = void (*)(Node& old, const Entry& change);

void replace(Node& old, const Entry& change) { old = change.value; }

void merge_keys(Node& mapping, const Node& changes, Merge merge) {
  if (!mapping.is(Node::Kind::mapping) || !changes.is(Node::Kind::mapping)) {
    mapping = changes;
    return;
  }
  for (const Entry& change : changes.entries) {
    if (change.value.is(Node::Kind::null)) {
      mapping.erase(change.key);
    } else if (Node* old = mapping.find(change.key)) {
      merge(*old, change);
    } else {
      mapping.entries.push_back(change);
    }
  }
}

void merge_agent(Node& agent, const Node& given) {
  const auto spelt_out = [](const Node& node) {
    return node.is(Node::Kind::scalar) ? mapping_of("type", node) : node;
  };
  const Node changes = spelt_out(given);
  agent = spelt_out(agent);
  if (changes.find("type") != nullptr) {
    const bool has_speed = changes.find("target_speed") != nullptr || changes.find("max_speed") != nullptr;
    std::erase_if(agent.entries, [&](const Entry& entry) {
      return entry.key != "to" && entry.key != "via" && (entry.key != "speed" || has_speed);
    });
    agent.origin = changes.origin;
  }
  merge_keys(agent, changes, replace);
}

void merge_actor(Node& actor, const Entry& change) {
  merge_keys(actor, change.value, [](Node& old, const Entry& inner) {
    inner.key == "agent" ? merge_agent(old, inner.value) : replace(old, inner);
  });
}

void merge_items(Node& list, const Node& changes) {
  const std::span<const Node> old = items_of(list);
  std::vector<Node> items(old.begin(), old.end());
  for (const Entry& change : changes.entries) {
    const double position = parse_number(change.key).value_or(0);
    if (position < 1 || position > static_cast<double>(items.size()) || position != std::floor(position)) {
      change.origin.refuse(fmt::format("there is no item {}: the list has {}", change.key, items.size()));
    }
    items[static_cast<std::size_t>(position) - 1] = change.value;
  }
  std::erase_if(items, [](const Node& item) { return item.is(Node::Kind::null); });
  list = {.kind = Node::Kind::list, .origin = list.origin, .items = std::move(items)};
}

void merge_top_key(Node& old, const Entry& change) {
  const std::string& key = change.key;
  const bool by_position = !change.value.entries.empty() && parse_number(change.value.entries.front().key);
  if (key == "actors") {
    merge_keys(old, change.value, merge_actor);
  } else if (key == "params" || key == "traffic" || key == "budgets") {
    merge_keys(old, change.value, replace);
  } else if ((key == "events" || key == "expect") && by_position) {
    merge_items(old, change.value);
  } else {
    replace(old, change);
  }
}

}  // namespace

void apply_patch(Node& scenario, const Node& patch) { merge_keys(scenario, patch, merge_top_key); }

Node mapping_of(const std::string& key, Node value) {
  Node mapping{.kind = Node::Kind::mapping, .origin = value.origin};
  mapping.set(key, std::move(value));
  return mapping;
}

}  // namespace roadtest::dsl
