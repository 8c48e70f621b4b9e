roadtest_library(fuzz USES dsl LINKS TBB::tbb)
