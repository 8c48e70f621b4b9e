roadtest_tests(library roadtest::roadtest)
