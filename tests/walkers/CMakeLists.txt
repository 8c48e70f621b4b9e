roadtest_tests(walkers roadtest::walkers roadtest::oracles roadtest::agents)
