roadtest_tests(routing roadtest::routing roadtest::oracles nlohmann_json::nlohmann_json)
