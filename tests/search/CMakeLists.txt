roadtest_tests(search roadtest::search rapidcheck)
