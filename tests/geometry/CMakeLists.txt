roadtest_tests(geometry roadtest::geometry)
