roadtest_tests(trace roadtest::trace nlohmann_json::nlohmann_json)
