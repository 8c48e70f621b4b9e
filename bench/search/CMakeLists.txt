roadtest_benchmark(search roadtest::routing)
roadtest_benchmark(budget roadtest::routing)
