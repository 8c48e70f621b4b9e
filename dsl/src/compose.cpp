#include "roadtest/dsl/compose.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include "document/yaml.hpp"
#include "patch.hpp"

namespace roadtest {

namespace fs = std::filesystem;
using namespace dsl;

std::string yaml_text(std::string_view text) {
  const std::string escaped = (text.starts_with('$') ? "$" : "") + std::string(text);
  return to_yaml_value({.kind = Node::Kind::scalar, .text = escaped, .quoted = true});
}

fs::path path_from(const fs::path& from_file, const fs::path& target) {
  const fs::path to = fs::weakly_canonical(fs::absolute(target));
  const fs::path from = fs::weakly_canonical(fs::absolute(from_file)).parent_path();
  const bool related = from.has_relative_path() && *std::next(to.begin()) == *std::next(from.begin());
  return related ? to.lexically_relative(from) : to;
}

std::string yaml_map(const Town& town, const fs::path& file) {
  const std::string& label = town.label();
  if (label.starts_with('{')) return label;
  return yaml_text(fs::path(label).is_absolute() ? path_from(file, label).string() : label);
}

std::string yaml_place(const Map& map, Waypoint at) {
  // At either end of a lane, or rounded past it, an s would name the next section's lane.
  constexpr double margin = 0.002;
  const Lane& lane = map.lane(at.lane);
  const bool roomy = lane.length() > 2 * margin;
  const std::string s =
      roomy ? fmt::format("{:.3f}", std::clamp(at.s, lane.s_min + margin, lane.s_max - margin))
            : fmt::format("{}", std::midpoint(lane.s_min, lane.s_max));
  return fmt::format("{{road: {}, lane: {}, s: {}}}", yaml_text(map.road(lane.road).id), lane.number, s);
}

std::string with_agent(std::string_view scenario, const std::string& actor, std::string_view agent) {
  Node tree = parse_option("the scenario", scenario);
  apply_patch(tree,
              mapping_of("actors", mapping_of(actor, mapping_of("agent", parse_option("--agent", agent)))));
  return to_yaml(tree);
}

bool names_a_goal(std::string_view agent) {
  const Node node = parse_option("--agent", agent);
  return node.find("to") != nullptr || node.find("via") != nullptr;
}

}  // namespace roadtest
