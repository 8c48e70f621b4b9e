roadtest_library(suites USES dsl LINKS pugixml::pugixml nlohmann_json::nlohmann_json)
