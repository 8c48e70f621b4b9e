#include "shapes/vehicle_style.hpp"

#include <optional>
#include <utility>

#include "roadtest/model/vehicle_class.hpp"

namespace roadtest::shapes {
namespace {

std::optional<BodyStyle> style_named_in(std::string_view blueprint) {
  using enum BodyStyle;
  // The first match counts.
  constexpr auto words = std::to_array<std::pair<std::string_view, BodyStyle>>({{"police", police_car},
                                                                                {"dodgecop", police_car},
                                                                                {"chargercop", police_car},
                                                                                {"taxi", taxi},
                                                                                {"ford.crown", taxi},
                                                                                {"ambulance", ambulance},
                                                                                {"firetruck", fire_engine},
                                                                                {"cybertruck", pick_up},
                                                                                {"pickup", pick_up},
                                                                                {"volkswagen.t2", minibus},
                                                                                {"minibus", minibus},
                                                                                {"mini.cooper", hatchback},
                                                                                {"mustang", coupe},
                                                                                {"audi.tt", coupe},
                                                                                {"coupe", coupe},
                                                                                {"motorcycl", motorcycle},
                                                                                {"motorbike", motorcycle},
                                                                                {"moped", motorcycle},
                                                                                {"scooter", motorcycle},
                                                                                {"cycl", bicycle},
                                                                                {"bike", bicycle},
                                                                                {"truck", lorry},
                                                                                {"lorry", lorry},
                                                                                {"trailer", lorry},
                                                                                {"bus", bus},
                                                                                {"tram", train},
                                                                                {"train", train},
                                                                                {"streetcar", train},
                                                                                {"locomotive", train},
                                                                                {"van", van},
                                                                                {"suv", suv}});
  for (const auto& [word, style] : words) {
    if (blueprint.find(word) != std::string_view::npos) return style;
  }
  switch (vehicle_class_of(blueprint)) {
    case VehicleClass::bicycle:
      return bicycle;
    case VehicleClass::motorcycle:
      return motorcycle;
    case VehicleClass::van:
      return van;
    case VehicleClass::bus:
      return bus;
    case VehicleClass::lorry:
      return lorry;
    case VehicleClass::car:
      break;
  }
  return std::nullopt;
}

BodyStyle style_for_size(Vec3 size) {
  using enum BodyStyle;
  if (size.x == 0) return saloon;
  if (size.x < 2.8 && size.y < 1.1) return size.x < 1.95 ? bicycle : motorcycle;
  if (size.x > 7.5 || size.z > 3) return lorry;
  if (size.x > 6 || size.z > 2.15) return van;
  if (size.z > 1.72) return suv;
  return size.x < 4.3 || size.z > 0.333 * size.x ? hatchback : saloon;
}

}  // namespace

BodyStyle body_style_of(std::string_view blueprint, Vec3 size) {
  return style_named_in(blueprint).value_or(style_for_size(size));
}

Vec3 usual_size_of(BodyStyle style) {
  switch (style) {
    case BodyStyle::saloon:
      return {4.8, 1.85, 1.5};
    case BodyStyle::coupe:
      return {4.6, 1.85, 1.38};
    case BodyStyle::hatchback:
      return {4, 1.8, 1.53};
    case BodyStyle::suv:
      return {4.7, 1.95, 1.85};
    case BodyStyle::pick_up:
      return {5.6, 2.05, 1.95};
    case BodyStyle::taxi:
    case BodyStyle::police_car:
      return {5.1, 1.9, 1.6};
    case BodyStyle::van:
      return {5.6, 2, 2.45};
    case BodyStyle::minibus:
      return {4.5, 1.85, 2};
    case BodyStyle::ambulance:
      return {6.3, 2.3, 2.5};
    case BodyStyle::bus:
      return {11, 2.55, 3.1};
    case BodyStyle::train:
      return {20, 2.65, 3.4};
    case BodyStyle::lorry:
    case BodyStyle::fire_engine:
      return {8, 2.5, 3.4};
    case BodyStyle::bicycle:
      return {1.72, 0.6, 1.7};
    case BodyStyle::motorcycle:
      return {2.1, 0.8, 1.56};
  }
  return {};
}

Tag tag_of(BodyStyle style) {
  switch (style) {
    case BodyStyle::pick_up:
    case BodyStyle::ambulance:
    case BodyStyle::lorry:
    case BodyStyle::fire_engine:
      return Tag::truck;
    case BodyStyle::bus:
      return Tag::bus;
    case BodyStyle::train:
      return Tag::train;
    case BodyStyle::bicycle:
      return Tag::bicycle;
    case BodyStyle::motorcycle:
      return Tag::motorcycle;
    default:
      return Tag::car;
  }
}

Colour random_paint(BodyStyle style, Random& random) {
  constexpr Colour white{232, 232, 228};
  constexpr Colour black{28, 29, 33};
  constexpr Colour grey{98, 102, 108};
  constexpr Colour silver{172, 176, 182};
  constexpr Colour red{178, 28, 30};
  constexpr Colour blue{38, 88, 170};
  constexpr Colour yellow{240, 186, 28};
  constexpr auto bright =
      std::to_array<Colour>({red, red, blue, blue, {36, 112, 76}, {218, 108, 30}, yellow});
  constexpr auto sober = std::to_array<Colour>({white,
                                                white,
                                                white,
                                                black,
                                                black,
                                                grey,
                                                grey,
                                                silver,
                                                silver,
                                                {30, 48, 96},
                                                {104, 26, 36},
                                                {168, 150, 122}});
  if (style == BodyStyle::police_car) return black;
  if (style == BodyStyle::taxi) return yellow;
  if (style == BodyStyle::ambulance) return white;
  if (style == BodyStyle::fire_engine) return red;
  const bool is_bright = random.uniform() < 0.25 || tag_of(style) != Tag::car || style == BodyStyle::minibus;
  return is_bright ? bright.at(random.below(bright.size())) : sober.at(random.below(sober.size()));
}

}  // namespace roadtest::shapes
