roadtest_library(walkers USES search world)
