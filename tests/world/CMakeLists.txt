roadtest_tests(world roadtest::world roadtest::routing)
