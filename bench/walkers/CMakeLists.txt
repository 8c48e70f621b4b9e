roadtest_benchmark(walkers roadtest::walkers)
