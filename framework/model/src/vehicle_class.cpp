#include "roadtest/model/vehicle_class.hpp"

#include <array>
#include <utility>

namespace roadtest {

VehicleClass vehicle_class_of(std::string_view blueprint) {
  using enum VehicleClass;
  // The vehicles that are not cars, by a part of their ids.
  constexpr std::array<std::pair<std::string_view, VehicleClass>, 14> others{{{"crossbike", bicycle},
                                                                              {"diamondback", bicycle},
                                                                              {"omafiets", bicycle},
                                                                              {"harley-davidson", motorcycle},
                                                                              {"kawasaki", motorcycle},
                                                                              {"vespa", motorcycle},
                                                                              {"yamaha", motorcycle},
                                                                              {"ambulance", van},
                                                                              {"sprinter", van},
                                                                              {"volkswagen.t2", van},
                                                                              {"fuso", bus},
                                                                              {"carlacola", lorry},
                                                                              {"european_hgv", lorry},
                                                                              {"firetruck", lorry}}};
  for (const auto& [part, vehicle_class] : others) {
    if (blueprint.find(part) != std::string_view::npos) return vehicle_class;
  }
  return car;
}

}  // namespace roadtest
