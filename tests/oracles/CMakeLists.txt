roadtest_tests(oracles roadtest::oracles roadtest::routing)
