roadtest_tests(cli roadtest::cli nlohmann_json::nlohmann_json PNG::PNG pugixml::pugixml)
