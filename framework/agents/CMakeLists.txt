roadtest_library(agents USES routing world)
