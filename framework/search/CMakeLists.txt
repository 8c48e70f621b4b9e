roadtest_library(search USES model)
