roadtest_library(cli USES report fuzz suites server LINKS CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_definitions(roadtest_cli PRIVATE ROADTEST_VERSION="${PROJECT_VERSION}")
file(GLOB starter ${PROJECT_SOURCE_DIR}/assets/starter/*)
roadtest_embed(roadtest_cli ${starter})

add_executable(roadtest main.cpp)
target_link_libraries(roadtest PRIVATE roadtest::cli)
set_target_properties(roadtest PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
