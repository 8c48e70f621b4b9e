roadtest_benchmark(tick roadtest::agents)
target_include_directories(tick_bench PRIVATE ${PROJECT_SOURCE_DIR}/tests)
