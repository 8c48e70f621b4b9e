#include "roadtest/map/generators.hpp"
#include "vocabulary/definitions.hpp"
#include "vocabulary/scalars.hpp"

namespace roadtest::dsl {
namespace {

/// Writes the map's OpenDRIVE, which is only needed when the cache does not have the town.
using Generator = std::function<std::string()>;

/// The generators say what is out of range; this only keeps the value in an int.
Decoder<int> count() { return whole<int>(0, 1'000'000); }

template <class Options>
Keyword<Generator> generator(std::string name, std::string help, Keys<Options> keys) {
  keys.add(key("lanes", &Options::lanes, count(), "In each direction."));
  keys.add(key("lane_width", &Options::lane_width, metres(positive), "Of a driving lane."));
  keys.add(key("speed_limit", &Options::speed_limit, speed(positive), "The roads' speed record."));
  keys.add(key("left_hand_traffic", &Options::left_hand_traffic, flag(), "Traffic keeps to the left."));
  const auto read = [keys](const Node& node, Context& context) -> Generator {
    return [options = keys.read(node, context)] { return to_opendrive(options); };
  };
  return {std::move(name), std::move(help), {keys.schema(), read}};
}

template <class Options>
Keys<Options> single_road_keys(std::initializer_list<Key<Options>> more) {
  Keys<Options> keys{
      key("length", &Options::length, metres(positive), "Of road 1."),
      key("radius", &Options::radius, metres(any_sign),
          "Positive bends right and negative left; 0 is straight."),
      key("grade", &Options::grade, number(any_sign), "Rise over run, such as `5 %`."),
  };
  for (const Key<Options>& one : more) keys.add(one);
  return keys;
}

Decoder<std::array<int, 2>> blocks() {
  const Decoder<std::vector<int>> counts = list_of(count());
  return {counts.schema, [counts](const Node& node, Context& context) {
            const std::vector<int> sides = counts.read(node, context);
            if (sides.empty() || sides.size() > 2) node.refuse("expected [along x, along y]");
            return std::array{sides.front(), sides.back()};
          }};
}

const Vocabulary<Generator>& generators() {
  using Street = StreetOptions;
  using Highway = HighwayOptions;
  using Grid = GridOptions;
  static const Vocabulary<Generator> table{
      {"generator", "A map made to order. [Built-in maps](built-in-maps.md) gives its ids.",
       SchemaDefinition::Kind::keyed},
      {
          generator(
              "street", "A two-way street.",
              single_road_keys({
                  key("sidewalks", &Street::sidewalks, flag(), "On both sides."),
                  key("parking", &Street::parking, flag(), "A parking lane on each side."),
                  key("crosswalks", &Street::crosswalks, list_of(metres()), "The s of each one's middle."),
                  key("lights", &Street::lights, flag(),
                      "Before each crosswalk, or at the middle when there is none."),
              })),
          generator("highway", "A motorway with hard shoulders.",
                    single_road_keys({
                        key("two_way", &Highway::two_way, flag(), "Adds the other carriageway."),
                        key("on_ramp", &Highway::on_ramp, metres(),
                            "The s where a ramp becomes a merging lane; 0 for none."),
                        key("merge_length", &Highway::merge_length, metres(positive), "Of that lane."),
                    })),
          generator<Grid>(
              "grid", "Two-way streets around blocks.",
              {
                  key("blocks", &Grid::blocks, blocks(), "Along x and along y.").by_default("[2, 2]"),
                  key("block_size", &Grid::block_size, metres(positive),
                      "From one junction's middle to the next."),
                  key("control", &Grid::control,
                      choice<JunctionControl>({{"lights", JunctionControl::lights},
                                               {"stop", JunctionControl::stop},
                                               {"none", JunctionControl::none}}),
                      "Of the junctions."),
                  key("sidewalks", &Grid::sidewalks, flag(), "On both sides."),
                  key("crosswalks", &Grid::crosswalks, flag(), "Across each arm of each junction."),
              }),
      }};
  return table;
}

std::shared_ptr<const Town> find_named(const Node& name, Context& context) {
  const InputFiles& files = context.options.files;
  const std::filesystem::path named = read_path(name);
  if (files.has_copy(named)) return context.towns.find(files.locate(named));
  auto town = context.towns.find(read_text(name), name.origin.source->folder());
  const std::filesystem::path file = town->label();
  if (files.on_use && file.is_absolute()) files.on_use(named, file);
  return town;
}

}  // namespace

std::shared_ptr<const Town> read_map(const Node& node, Context& context) {
  return with_source_location(node.origin.position(), [&] {
    if (node.is(Node::Kind::scalar)) return find_named(node, context);
    if (node.entries.empty())
      node.refuse("expected a map's path, its name or a generator, but found " + describe(node));
    const Generator opendrive = generators().read(node, context);
    return context.towns.generate(to_flow(node), opendrive);
  });
}

const SchemaDefinition& generator_definition() { return generators().definition(); }

}  // namespace roadtest::dsl
