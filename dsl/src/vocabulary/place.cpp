#include <algorithm>

#include "vocabulary/declarations.hpp"
#include "vocabulary/definitions.hpp"
#include "vocabulary/scalars.hpp"

namespace roadtest::dsl {
namespace {

Decoder<int> lane_id() {
  constexpr int most = 1'000'000;
  return whole<int>(-most, most);
}

/// One way to give a place: its own keys, and the two that all of them take.
template <class Where>
Keyword<Place> way(std::string name, std::string help, const Keys<Where>& keys) {
  const Keys<Place> common{
      key("offset", &Place::offset, metres(any_sign), "To the right of that, as the lane's traffic sees it."),
      key("yaw", &Place::yaw, angle(), "Which way to face; it grows in a right turn.")
          .by_default("the lane's"),
  };
  Schema schema = keys.schema();
  schema.fields.insert(schema.fields.end(), common.fields().begin(), common.fields().end());
  const auto read = [keys, common, fields = schema.fields](const Node& node, Context& context) {
    check_keys(node, fields);
    Where where;
    keys.fill(node, context, where);
    Place place{.where = std::move(where), .source = node.origin.position()};
    common.fill(node, context, place);
    return place;
  };
  return {std::move(name), std::move(help), {std::move(schema), read}};
}

const Vocabulary<Place>& ways() {
  static const Vocabulary<Place> table{
      {"place", "Where an actor starts, or is to go. `roadtest map draw` shows a map's ids."},
      {
          way<OnLane>(
              "road", "On the centre of a lane.",
              {
                  key("road", &OnLane::road, text(), "The road's OpenDRIVE id.").required(),
                  key("lane", &OnLane::lane, lane_id(), "Negative on the right of the reference line.")
                      .required(),
                  key("s", &OnLane::s, metres(any_sign), "Along the road's reference line.").required(),
              }),
          way<AtPoint>("x", "At a point in CARLA's frame, whose y is the negated OpenDRIVE y.",
                       {
                           key("x", &AtPoint::x, metres(any_sign), "East.").required(),
                           key("y", &AtPoint::y, metres(any_sign), "South.").required(),
                           key("z", &AtPoint::z, metres(any_sign),
                               "Picks the level, where one road passes over another."),
                       }),
          way<AtSpawnPoint>(
              "spawn_point", "At one of the map's spawn points, which are not numbered as CARLA's are.",
              {key("spawn_point", &AtSpawnPoint::index, whole<std::size_t>(0, 1'000'000'000), "From 0.")
                   .required()}),
          way<AheadOf>(
              "ahead_of", "Along an actor's lane, by the straightest way at each fork.",
              {
                  key("ahead_of", &AheadOf::actor, actor_name(), "Measured from where it is at that moment.")
                      .required(),
                  key("by", &AheadOf::by, metres(any_sign), "Between origins; negative is behind.")
                      .required(),
                  key("lane", &AheadOf::lane, lane_id(), "Another lane of the road there."),
              }),
      }};
  return table;
}

/// The way that knows most of the node's keys, so that a misspelt key gets the right suggestion.
std::size_t likeliest_way(const Node& node) {
  const std::vector<Field>& variants = ways().definition().variants;
  const auto best = std::ranges::max_element(variants, {}, [&](const Field& variant) {
    return std::ranges::count_if(variant.schema.fields,
                                 [&](const Field& field) { return find_entry(node, field) != nullptr; });
  });
  return best - variants.begin();
}

}  // namespace

Decoder<Place> place() {
  return {
      named("place"), [](const Node& node, Context& context) {
        if (node.entries.empty()) {
          node.refuse("expected a place, such as {road: 1, lane: -1, s: 10} or {x: 10, y: 2}, but found " +
                      describe(node));
        }
        return ways().read(likeliest_way(node), node, context);
      }};
}

const SchemaDefinition& place_definition() { return ways().definition(); }

}  // namespace roadtest::dsl
