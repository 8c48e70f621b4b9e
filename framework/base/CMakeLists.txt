roadtest_library(base)
