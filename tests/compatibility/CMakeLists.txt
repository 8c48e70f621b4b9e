roadtest_tests(compatibility roadtest::cli nlohmann_json::nlohmann_json)
