#include <algorithm>

#include "vocabulary/declarations.hpp"
#include "vocabulary/definitions.hpp"
#include "vocabulary/scalars.hpp"

namespace roadtest::dsl {
namespace {

Decoder<int> lane_id() {
  constexpr int most = 1'000'000;
  return integer<int>(-most, most);
}

/// One variant of a place: its own keys, plus the `offset` and `yaw` that every variant takes.
template <class Where>
Keyword<Place> place_keyword(std::string_view name, std::string_view help, const Keys<Where>& keys) {
  const Keys<Place> common{
      key("offset", &Place::offset, metres(any_sign),
          "A sideways shift of the place, to the right as the lane's traffic sees it."),
      key("yaw", &Place::yaw, angle(), "The heading to face. Yaw increases in a right turn.")
          .by_default("the lane's heading"),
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
  return {name, help, {std::move(schema), read}};
}

const Vocabulary<Place>& places() {
  static const Vocabulary<Place> table{
      {"place",
       "A position on the map, where an actor starts or is sent. `roadtest map draw` shows a map's ids."},
      {
          place_keyword<OnLane>(
              "road", "A place on the centre line of a lane.",
              {
                  key("road", &OnLane::road, text(), "The road's OpenDRIVE id.").required(),
                  key("lane", &OnLane::lane, lane_id(),
                      "The lane's OpenDRIVE id, which is negative on the right of the reference line.")
                      .required(),
                  key("s", &OnLane::s, metres(any_sign), "The distance along the road's reference line.")
                      .required(),
              }),
          place_keyword<AtPoint>(
              "x", "A point in CARLA's frame, whose y is the negated OpenDRIVE y.",
              {
                  key("x", &AtPoint::x, metres(any_sign), "The x coordinate, which increases to the east.")
                      .required(),
                  key("y", &AtPoint::y, metres(any_sign), "The y coordinate, which increases to the south.")
                      .required(),
                  key("z", &AtPoint::z, metres(any_sign),
                      "The height, which picks the level where one road passes over another."),
              }),
          place_keyword<AtSpawnPoint>(
              "spawn_point", "One of the map's spawn points, which are not numbered as CARLA's are.",
              {key("spawn_point", &AtSpawnPoint::index, integer<std::size_t>(0, 1'000'000'000),
                   "The spawn point's index, from 0.")
                   .required()}),
          place_keyword<AheadOf>(
              "ahead_of", "A place along an actor's lane, taking the straightest branch at each fork.",
              {
                  key("ahead_of", &AheadOf::actor, actor_name(),
                      "The actor to measure from, at its position when the place is used.")
                      .required(),
                  key("by", &AheadOf::by, metres(any_sign),
                      "The distance from that actor's origin to the place; negative is behind the actor.")
                      .required(),
                  key("lane", &AheadOf::lane, lane_id(),
                      "The id of another lane of the same road, to use instead of the actor's lane."),
              }),
      }};
  return table;
}

/// The index of the place variant that has most of the node's keys, so that a misspelt key gets the right
/// suggestion.
std::size_t best_matching_variant(const Node& node) {
  const std::vector<Field>& variants = places().definition().variants;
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
        return places().read(best_matching_variant(node), node, context);
      }};
}

const SchemaDefinition& place_definition() { return places().definition(); }

}  // namespace roadtest::dsl
