roadtest_library(dsl COLD USES runner oracles LINKS Lua::Lua nlohmann_json::nlohmann_json yaml-cpp)
