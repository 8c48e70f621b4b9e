roadtest_library(report OPTIMIZE -O1 USES dsl render LINKS nlohmann_json::nlohmann_json pugixml::pugixml)
target_compile_definitions(roadtest_report PRIVATE ROADTEST_VERSION="${PROJECT_VERSION}")

add_subdirectory(page)
roadtest_embed(roadtest_report ${CMAKE_CURRENT_BINARY_DIR}/page/report.html)
