roadtest_library(trace USES model)
