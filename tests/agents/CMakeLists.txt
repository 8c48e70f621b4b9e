roadtest_tests(agents roadtest::agents nlohmann_json::nlohmann_json)
target_sources(agents_tests PRIVATE ../support/allocations.cpp)
