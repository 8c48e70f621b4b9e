roadtest_library(cli USES dsl report)
