roadtest_library(suites USES report LINKS pugixml::pugixml nlohmann_json::nlohmann_json)
