roadtest_tests(dsl roadtest::report)
