roadtest_library(world USES model)
