roadtest_library(routing USES search)
