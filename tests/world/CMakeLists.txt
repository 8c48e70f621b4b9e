roadtest_tests(world roadtest::world)
