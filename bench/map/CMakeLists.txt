roadtest_benchmark(map roadtest::map)
target_include_directories(map_bench PRIVATE ${PROJECT_SOURCE_DIR}/framework/map/src)
