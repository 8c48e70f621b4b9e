roadtest_library(carla OPTIMIZE -O1 USES dsl sensors LINKS Recast::Recast Recast::Detour)
