roadtest_library(dsl USES runner oracles LINKS ICU::uc nlohmann_json::nlohmann_json yaml-cpp ${LUA_LIBRARIES})
target_include_directories(roadtest_dsl SYSTEM PRIVATE ${LUA_INCLUDE_DIR})
