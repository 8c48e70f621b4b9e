#include "roadtest/runner/recorded_blueprints.hpp"

#include <algorithm>
#include <array>
#include <functional>

namespace roadtest {
namespace {

struct Renaming {
  std::string_view before;
  std::string_view after;
};

constexpr std::array<Renaming, 10> renamings{{
    {"vehicle.bmw.isetta", "vehicle.micro.microlino"},
    {"vehicle.charger2020.charger2020", "vehicle.dodge.charger_2020"},
    {"vehicle.chargercop2020.chargercop2020", "vehicle.dodge.charger_police_2020"},
    {"vehicle.dodge_charger.police", "vehicle.dodge.charger_police"},
    {"vehicle.lincoln.mkz2017", "vehicle.lincoln.mkz_2017"},
    {"vehicle.lincoln2020.mkz2020", "vehicle.lincoln.mkz_2020"},
    {"vehicle.mercedes-benz.coupe", "vehicle.mercedes.coupe"},
    {"vehicle.mercedesccc.mercedesccc", "vehicle.mercedes.coupe_2020"},
    {"vehicle.mini.cooperst", "vehicle.mini.cooper_s"},
    {"vehicle.mustang.mustang", "vehicle.ford.mustang"},
}};

}  // namespace

const Blueprint* recorded_blueprint(std::string_view id) {
  const auto* renamed = std::ranges::find(renamings, id, &Renaming::before);
  if (renamed != renamings.end()) id = renamed->after;
  const std::span<const Blueprint> all = blueprints();
  const auto found = std::ranges::lower_bound(all, id, std::less{}, &Blueprint::id);
  return found != all.end() && found->id == id ? &*found : nullptr;
}

std::optional<Extent> blueprint_extent(std::string_view id) {
  const Blueprint* blueprint = recorded_blueprint(id);
  if (blueprint == nullptr) return std::nullopt;
  const double centre_height = blueprint->kind == ActorKind::walker ? 0 : blueprint->half_size.z;
  return Extent{.centre = {0, 0, centre_height}, .half_size = blueprint->half_size};
}

}  // namespace roadtest
