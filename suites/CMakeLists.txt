roadtest_library(suites OPTIMIZE -Og USES report LINKS pugixml::pugixml nlohmann_json::nlohmann_json)
