roadtest_library(report USES runner)
