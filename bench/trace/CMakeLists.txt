roadtest_benchmark(traces roadtest::cli)
target_include_directories(traces_bench PRIVATE ${PROJECT_SOURCE_DIR}/tests)
