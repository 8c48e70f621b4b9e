roadtest_tests(map roadtest::map nlohmann_json::nlohmann_json)
