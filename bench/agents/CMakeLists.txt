roadtest_benchmark(agents roadtest::agents)
target_include_directories(agents_bench PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(agents_bench PRIVATE EXAMPLES_DIR="${PROJECT_SOURCE_DIR}/examples")
