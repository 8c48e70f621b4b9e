roadtest_tests(runner roadtest::report)
