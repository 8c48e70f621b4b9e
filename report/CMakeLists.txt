roadtest_library(report USES dsl LINKS ICU::uc nlohmann_json::nlohmann_json pugixml::pugixml)
