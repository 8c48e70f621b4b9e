roadtest_tests(sensors roadtest::sensors PNG::PNG nlohmann_json::nlohmann_json)
