roadtest_benchmark(map roadtest::runner)
roadtest_benchmark(headroom roadtest::fuzz)
roadtest_benchmark(orientation roadtest::map)
target_include_directories(orientation_bench PRIVATE ${PROJECT_SOURCE_DIR}/framework/map/src)

add_executable(print_queries print_queries.cpp)
target_link_libraries(print_queries PRIVATE roadtest::map fmt::fmt)
