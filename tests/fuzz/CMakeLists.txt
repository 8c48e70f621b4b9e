roadtest_tests(fuzz roadtest::cli)
