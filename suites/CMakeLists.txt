roadtest_library(suites COLD USES report LINKS pugixml::pugixml nlohmann_json::nlohmann_json)
