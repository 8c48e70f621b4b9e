roadtest_library(dsl USES runner oracles)
