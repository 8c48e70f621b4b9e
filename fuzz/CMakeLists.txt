roadtest_library(fuzz OPTIMIZE -O1 USES report LINKS TBB::tbb)
