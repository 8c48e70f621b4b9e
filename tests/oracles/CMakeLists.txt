roadtest_tests(oracles roadtest::oracles roadtest::routing roadtest::runner)
target_sources(oracles_tests PRIVATE ../support/allocations.cpp)
