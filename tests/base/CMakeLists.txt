roadtest_tests(base roadtest::base)
