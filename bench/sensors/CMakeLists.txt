roadtest_benchmark(sensors roadtest::runner)
