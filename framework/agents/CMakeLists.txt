roadtest_library(agents USES routing sensors world LINKS nlohmann_json::nlohmann_json)
