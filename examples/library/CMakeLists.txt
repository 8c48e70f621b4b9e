# A project of its own, built against an installed roadtest:
#   cmake -S examples/library -B build-example -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build-example
cmake_minimum_required(VERSION 3.22)
project(roadtest_example LANGUAGES CXX)

find_package(roadtest REQUIRED)
add_executable(two_loops two_loops.cpp)
target_link_libraries(two_loops PRIVATE roadtest::roadtest)

find_package(GTest REQUIRED)
add_executable(scenarios_test scenarios_test.cpp)
target_link_libraries(scenarios_test PRIVATE roadtest::roadtest GTest::gtest_main)
