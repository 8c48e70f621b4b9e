roadtest_library(fuzz USES report LINKS TBB::tbb)
