roadtest_tests(trace roadtest::runner nlohmann_json::nlohmann_json)
