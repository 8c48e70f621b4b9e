#include "site_fit.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "lua/tokens.hpp"
#include "patch.hpp"
#include "scenario_document.hpp"
#include "vocabulary/declarations.hpp"
#include "vocabulary/definitions.hpp"

namespace roadtest::dsl {
namespace {

/// True for the mapping of an actor or of a `spawn`. A `meet` has an `at` too.
bool is_actor_mapping(const Node& node) { return node.find("at") != nullptr && node.find("with") == nullptr; }

/// An outside agent's `options` are its own, whatever their keys.
bool may_hold_places(const Entry& entry) { return entry.key != "options"; }

/// Cuts a tree down to its places at the site, and to what tells the size of the vehicles that use them.
class SitePlaceFinder {
 public:
  explicit SitePlaceFinder(std::span<const ParameterSpec> parameters) {
    const auto holds_place = [this](const Node& value) { return parts_of(value).has_value(); };
    for (std::size_t known = SIZE_MAX; std::exchange(known, references_.size()) != references_.size();) {
      for (const ParameterSpec& parameter : parameters) {
        if (std::ranges::any_of(parameter.values, holds_place)) references_.insert("$" + parameter.name);
      }
    }
  }

  /// Nothing if the tree has no place at the site.
  std::optional<Node> parts_of(const Node& node) const {
    if (is_site_place(node) || references_.contains(node.text)) return node;
    Node parts{.kind = node.kind};
    for (const Node& item : node.items) {
      if (std::optional<Node> part = parts_of(item)) parts.items.push_back(*std::move(part));
    }
    for (const Entry& entry : node.entries) {
      if (std::optional<Node> part = may_hold_places(entry) ? parts_of(entry.value) : std::nullopt)
        parts.set(entry.key, *std::move(part));
    }
    if (parts.items.empty() && parts.entries.empty()) return std::nullopt;
    parts.origin = node.origin;
    if (is_actor_mapping(node)) keep_body_and_agent(node, parts);
    if (node.find("with") != nullptr) parts.set("with", {});
    return parts;
  }

 private:
  static void keep_body_and_agent(const Node& actor, Node& parts) {
    if (parts.find("at") == nullptr) parts.set("at", {});
    if (const Node* blueprint = actor.find("blueprint")) parts.set("blueprint", *blueprint);
    if (const Node* vehicle = actor.find("vehicle"); vehicle != nullptr && vehicle->find("size") != nullptr)
      parts.set("vehicle", mapping_of("size", *vehicle->find("size")));
    const Node* agent = actor.find("agent");
    if (agent == nullptr) return;
    if (parts.find("agent") == nullptr)
      parts.set("agent", agent->is(Node::Kind::mapping) ? Node{.kind = Node::Kind::mapping} : *agent);
    if (const Node* type = agent->find("type")) parts.find("agent")->set("type", *type);
  }

  std::set<std::string> references_;  ///< `$name`, for each parameter that may hold such a place.
};

/// Adds the index of each parameter that the tree reads, directly or through others.
void add_parameters_in(const Node& node, std::span<const ParameterSpec> parameters,
                       std::set<std::size_t>& found) {
  for (const Node& item : node.items) add_parameters_in(item, parameters, found);
  for (const Entry& entry : node.entries) add_parameters_in(entry.value, parameters, found);
  if (!node.text.starts_with('$')) return;
  for (const std::string_view token : tokens_of(std::string_view(node.text).substr(1))) {
    const ParameterSpec* parameter = find_parameter(parameters, token);
    if (parameter == nullptr) continue;
    if (parameter->is_site)
      node.refuse("this value helps to choose the site, so it cannot depend on the site");
    if (!found.insert(parameter - parameters.data()).second) continue;
    for (const Node& value : parameter->values) add_parameters_in(value, parameters, found);
  }
}

/// Writes each range as `$(name)`, which takes the value that a search has set. `$name` takes the default.
void compute_ranges(Node& node, std::span<const ParameterSpec> parameters) {
  for (Node& item : node.items) compute_ranges(item, parameters);
  for (Entry& entry : node.entries) compute_ranges(entry.value, parameters);
  if (!node.text.starts_with('$')) return;
  const ParameterSpec* parameter = find_parameter(parameters, std::string_view(node.text).substr(1));
  if (parameter != nullptr && parameter->range) node.text = fmt::format("$({})", parameter->name);
}

std::optional<VehicleSize> vehicle_size_of(const Node& actor, Context& context) {
  ActorSpec spec{.blueprint = blueprint_of(actor)};
  if (spec.blueprint.kind != ActorKind::vehicle) return std::nullopt;
  if (const Node* vehicle = actor.find("vehicle"))
    read_entity_keys(mapping_of("vehicle", *vehicle), context, spec);
  return VehicleSize::of(spec.blueprint.half_size);
}

/// `user` describes the actor whose mapping holds the node, if one does.
void add_site_uses(const Node& node, SiteDemands::Use user, Context& context, SiteDemands& demands) {
  if (is_site_place(node)) {
    user.place = std::get<AtSite>(place().read(node, context).where).place;
    user.origin = node.origin;
    return demands.uses.push_back(user);
  }
  if (is_actor_mapping(node))
    user = {.vehicle = vehicle_size_of(node, context), .has_agent = node.find("agent") != nullptr};
  for (const Node& item : node.items) add_site_uses(item, user, context, demands);
  for (const Entry& entry : node.entries) {
    if (may_hold_places(entry)) add_site_uses(entry.value, user, context, demands);
  }
}

void require_site_place(const Town& town, const Site& site, const SiteDemands::Use& use) {
  const SiteLocation location = locate(town.map(), site, use.place);
  if (!use.vehicle) return;
  if (use.has_agent) require_passable(town, location, *use.vehicle);
  if (!use.place.lane || use.place.lane == LaneBeside::sidewalk) return;
  const LaneTypes types = use.has_agent ? driving_lanes : roadway_lanes;
  if (!types.contains(town.map().lane(location.waypoint.lane).type) ||
      town.map().width(location.waypoint) < use.vehicle->width)
    throw InputError("the next lane is not one for this vehicle");
}

}  // namespace

std::optional<Diagnostic> SiteDemands::misfit(const Site& site) const {
  for (const Use& use : uses) {
    try {
      require_site_place(*town, site, use);
    } catch (const InputError& error) {
      return Diagnostic{use.origin.position(), fmt::format("the anchor {} ({})", name(use.place.anchor),
                                                           error.diagnostic().message)};
    }
  }
  return std::nullopt;
}

SiteFit::SiteFit(const ScenarioDocument& document)
    : document_(&document), parts_{.kind = Node::Kind::mapping} {
  const Node& tree = document.tree;
  const std::span<const ParameterSpec> parameters = document.parameters;
  const Node& filter = *tree.find("site");
  add_parameters_in(filter, parameters, parameters_);
  for (const std::size_t i : parameters_) {
    if (!parameters[i].range) continue;
    filter.refuse(
        fmt::format("{} is a range to fuzz, which cannot decide what the sites are; give it a "
                    "value or a list, or write the bounds in the filter",
                    parameters[i].name));
  }
  const SitePlaceFinder finder(parameters);
  for (const char* key : {"actors", "events", "expect"}) {
    const Node* value = tree.find(key);
    if (std::optional<Node> part = value != nullptr ? finder.parts_of(*value) : std::nullopt)
      parts_.set(key, *std::move(part));
  }
  if (parts_.entries.empty())
    filter.refuse(
        "no place is at the site, so every site would give the same run; place an actor with "
        "`at: {site: entry}`, or remove `site`");
  compute_ranges(parts_, parameters);
  if (tree.find("map") == nullptr) tree.refuse("the key \"map\" is missing");
  parts_.set("map", *tree.find("map"));
  parts_.set("site", filter);
  add_parameters_in(parts_, parameters, parameters_);
}

SiteDemands SiteFit::demands(ParameterValues& values) const {
  Node parts = parts_;
  values.substitute(parts);
  const CaseInfo info;
  Context context{*document_->towns, *document_->options, info};
  context.town = read_map(*parts.find("map"), context);
  SiteDemands demands{context.town, &matching_sites(*parts.find("site"), context)};
  if (demands.matching->sites.empty()) {
    demands.none_match = why_none_match(*parts.find("site"), context);
    return demands;
  }
  context.site = {context.town, demands.matching->sites.data()};  // Any will do, for their kind.
  parts.erase("site");
  add_site_uses(parts, {}, context, demands);
  return demands;
}

std::optional<Diagnostic> SiteFit::misfit(ParameterValues& values) const {
  const ParameterSpec& parameter = *find_parameter(values.parameters(), site_parameter);
  const std::string& name = values.written(parameter).text;
  const SiteDemands asked = demands(values);
  const Site* site = asked.matching->find(name);
  if (site == nullptr) {
    return Diagnostic{values.written(parameter).origin.position(),
                      fmt::format("no matching site of this case's map is called \"{:.60}\"", name)};
  }
  std::optional<Diagnostic> found = asked.misfit(*site);
  if (found) found->message = fmt::format("the site {} does not fit {}", name, found->message);
  return found;
}

}  // namespace roadtest::dsl
