#pragma once

#include <array>
#include <string_view>

#include "roadtest/geometry/vector.hpp"

/// Half sizes of CARLA's blueprints, as measured by the Scenic project (BSD 3-clause): from CARLA 0.10.0, or
/// from 0.9.x for ids that 0.10.0 lacks.
namespace roadtest {

struct Size {
  std::string_view id;
  Vec3 half_size;
};

inline constexpr std::array vehicle_sizes{
    Size{"vehicle.ambulance.ford", {3.1785, 1.1756, 1.2155}},
    Size{"vehicle.audi.a2", {1.8527, 0.8943, 0.7745}},
    Size{"vehicle.audi.etron", {2.4279, 1.0164, 0.8247}},
    Size{"vehicle.audi.tt", {2.0906, 0.9971, 0.6926}},
    Size{"vehicle.bh.crossbike", {0.7547, 0.433, 0.8062}},
    Size{"vehicle.bmw.grandtourer", {2.3055, 1.1209, 0.8336}},
    Size{"vehicle.carlacola.actors", {4.0018, 1.4559, 2.0273}},
    Size{"vehicle.carlamotors.carlacola", {2.6019, 1.3135, 1.2337}},
    Size{"vehicle.carlamotors.european_hgv", {3.9679, 1.4455, 1.731}},
    Size{"vehicle.carlamotors.firetruck", {4.234, 1.4455, 1.9137}},
    Size{"vehicle.chevrolet.impala", {2.6787, 1.0166, 0.7053}},
    Size{"vehicle.citroen.c3", {1.9938, 0.9254, 0.8086}},
    Size{"vehicle.diamondback.century", {0.8281, 0.2912, 0.8099}},
    Size{"vehicle.dodge.charger", {2.503, 0.9405, 0.7702}},
    Size{"vehicle.dodge.charger_2020", {2.5039, 0.9408, 0.7674}},
    Size{"vehicle.dodge.charger_police", {2.4871, 1.0192, 0.7711}},
    Size{"vehicle.dodge.charger_police_2020", {2.6188, 0.9649, 0.8192}},
    Size{"vehicle.dodgecop.charger", {2.6184, 0.9622, 0.822}},
    Size{"vehicle.firetruck.actors", {4.29, 1.4506, 1.9134}},
    Size{"vehicle.ford.ambulance", {3.1828, 1.1756, 1.2157}},
    Size{"vehicle.ford.crown", {2.6828, 0.9004, 0.7875}},
    Size{"vehicle.ford.mustang", {2.3588, 0.9474, 0.6505}},
    Size{"vehicle.fuso.mitsubishi", {5.0871, 1.9638, 2.1205}},
    Size{"vehicle.gazelle.omafiets", {0.9217, 0.3295, 0.8879}},
    Size{"vehicle.harley-davidson.low_rider", {1.1751, 0.3831, 0.8247}},
    Size{"vehicle.jeep.wrangler_rubicon", {1.9331, 0.9526, 0.939}},
    Size{"vehicle.kawasaki.ninja", {1.0218, 0.3985, 0.7616}},
    Size{"vehicle.lincoln.mkz", {2.446, 0.9178, 0.7621}},
    Size{"vehicle.lincoln.mkz2017", {2.4524, 1.0303, 0.7392}},
    Size{"vehicle.lincoln.mkz_2017", {2.4508, 1.0642, 0.7554}},
    Size{"vehicle.lincoln.mkz_2020", {2.4462, 0.9184, 0.7451}},
    Size{"vehicle.mercedes.coupe", {2.5134, 1.0758, 0.8253}},
    Size{"vehicle.mercedes.coupe_2020", {2.3368, 0.9059, 0.721}},
    Size{"vehicle.mercedes.sprinter", {2.9576, 0.9942, 1.2803}},
    Size{"vehicle.micro.microlino", {1.1036, 0.7405, 0.688}},
    Size{"vehicle.mini.cooper", {2.2763, 1.0478, 0.8862}},
    Size{"vehicle.mini.cooper_s", {1.9029, 0.9851, 0.7375}},
    Size{"vehicle.mini.cooper_s_2021", {2.2763, 1.0485, 0.8836}},
    Size{"vehicle.mitsubishi.fusorosa", {5.1363, 1.9721, 2.1264}},
    Size{"vehicle.nissan.micra", {1.8167, 0.9226, 0.7506}},
    Size{"vehicle.nissan.patrol", {2.7956, 1.0733, 1.0295}},
    Size{"vehicle.nissan.patrol_2021", {2.7829, 1.075, 1.0226}},
    Size{"vehicle.seat.leon", {2.0964, 0.9081, 0.7369}},
    Size{"vehicle.sprinter.mercedes", {2.9576, 0.9942, 1.363}},
    Size{"vehicle.taxi.ford", {2.6772, 0.8945, 0.7876}},
    Size{"vehicle.tesla.cybertruck", {3.1368, 1.1948, 1.0491}},
    Size{"vehicle.tesla.model3", {2.3959, 1.0817, 0.7438}},
    Size{"vehicle.toyota.prius", {2.2568, 1.0034, 0.7624}},
    Size{"vehicle.vespa.zx125", {0.9086, 0.433, 0.795}},
    Size{"vehicle.volkswagen.t2", {2.2402, 1.0347, 1.0189}},
    Size{"vehicle.volkswagen.t2_2021", {2.2211, 0.8873, 0.9936}},
    Size{"vehicle.yamaha.yzf", {1.0954, 0.433, 0.7652}},
};

inline constexpr std::array prop_sizes{
    Size{"static.prop.box", {0.5, 0.5, 0.5}},  // Not in CARLA: a cube for scenarios to resize.
    Size{"static.prop.advertisement", {0.7745, 0.1435, 1.222}},
    Size{"static.prop.barrel", {0.23, 0.2355, 0.4035}},
    Size{"static.prop.bench01", {0.8965, 0.319, 0.502}},
    Size{"static.prop.busstop", {0.947, 1.938, 1.369}},
    Size{"static.prop.chainbarrier", {0.8415, 0.1215, 0.346}},
    Size{"static.prop.constructioncone", {0.239, 0.239, 0.356}},
    Size{"static.prop.container", {2.7, 0.8265, 0.674}},
    Size{"static.prop.creasedbox01", {0.5145, 0.4535, 0.031}},
    Size{"static.prop.dirtdebris01", {0.9285, 0.757, 0.0745}},
    Size{"static.prop.dirtdebris02", {0.9285, 0.757, 0.0745}},
    Size{"static.prop.dirtdebris03", {0.9285, 0.757, 0.094}},
    Size{"static.prop.dumpster", {1.433, 0.697, 1.133}},
    Size{"static.prop.foodcart", {1.143, 2.319, 1.786}},
    Size{"static.prop.haybale", {0.624, 0.5965, 0.5975}},
    Size{"static.prop.kiosk_01", {0.8125, 0.827, 1.623}},
    Size{"static.prop.mailbox", {0.2635, 0.219, 0.5785}},
    Size{"static.prop.shoppingcart", {0.3345, 0.604, 0.5395}},
    Size{"static.prop.streetbarrier", {0.6075, 0.186, 0.5345}},
    Size{"static.prop.streetsign", {0.532, 0.0625, 1.077}},
    Size{"static.prop.trafficcone01", {0.4775, 0.4775, 0.617}},
    Size{"static.prop.trafficcone02", {0.228, 0.1975, 0.5915}},
    Size{"static.prop.trafficwarning", {1.187, 1.435, 1.785}},
    Size{"static.prop.trashbag", {0.189, 0.215, 0.351}},
    Size{"static.prop.trashcan01", {0.272, 0.1875, 0.607}},
    Size{"static.prop.travelcase", {0.2835, 0.164, 0.6315}},
    Size{"static.prop.vendingmachine", {0.4365, 0.551, 1.054}},
    Size{"static.prop.warningaccident", {0.6525, 0.5275, 0.93}},
    Size{"static.prop.warningconstruction", {0.6525, 0.5275, 0.93}},
};

/// The size of the blueprints `walker.pedestrian.NNNN` numbered from `first` to `last`.
struct WalkerSize {
  int first;
  int last;
  double radius;
  double half_height;
};

inline constexpr std::array walker_sizes{
    WalkerSize{1, 8, 0.1877, 0.93},     WalkerSize{9, 11, 0.25, 0.55},      WalkerSize{12, 14, 0.1877, 0.65},
    WalkerSize{15, 15, 0.1877, 0.92},   WalkerSize{16, 17, 0.1877, 0.925},  WalkerSize{18, 18, 0.1877, 0.92},
    WalkerSize{19, 19, 0.1877, 0.925},  WalkerSize{20, 21, 0.1877, 0.92},   WalkerSize{22, 23, 0.1877, 0.925},
    WalkerSize{24, 24, 0.1877, 0.92},   WalkerSize{25, 25, 0.1877, 0.925},  WalkerSize{26, 33, 0.1877, 0.92},
    WalkerSize{34, 34, 0.1877, 0.935},  WalkerSize{35, 35, 0.1877, 0.9575}, WalkerSize{36, 37, 0.1877, 0.96},
    WalkerSize{38, 38, 0.1877, 0.935},  WalkerSize{39, 39, 0.1877, 0.925},  WalkerSize{40, 41, 0.1877, 0.92},
    WalkerSize{42, 44, 0.1877, 0.915},  WalkerSize{45, 47, 0.1877, 0.925},  WalkerSize{48, 49, 0.25, 0.555},
    WalkerSize{50, 51, 0.1877, 0.9525}, WalkerSize{52, 52, 0.1877, 0.93},
};

}  // namespace roadtest
