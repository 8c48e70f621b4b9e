roadtest_library(runner USES agents walkers trace LINKS TBB::tbb)
