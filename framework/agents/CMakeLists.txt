roadtest_library(agents USES routing world LINKS nlohmann_json::nlohmann_json)
