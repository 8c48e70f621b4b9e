roadtest_library(geometry USES base)
