roadtest_library(model USES map)
