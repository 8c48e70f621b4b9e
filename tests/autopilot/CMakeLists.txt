roadtest_tests(autopilot roadtest::dsl)
target_sources(autopilot_tests PRIVATE ../support/allocations.cpp)
