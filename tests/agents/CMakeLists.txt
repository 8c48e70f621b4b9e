roadtest_tests(agents roadtest::agents roadtest::oracles nlohmann_json::nlohmann_json)
target_sources(agents_tests PRIVATE ../support/allocations.cpp)
