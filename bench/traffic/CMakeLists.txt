roadtest_benchmark(traffic roadtest::dsl)
