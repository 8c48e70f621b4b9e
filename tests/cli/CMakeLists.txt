roadtest_tests(cli roadtest::cli nlohmann_json::nlohmann_json pugixml::pugixml)
