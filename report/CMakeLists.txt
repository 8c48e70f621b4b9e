roadtest_library(report OPTIMIZE -O1 USES dsl LINKS nlohmann_json::nlohmann_json pugixml::pugixml)

add_subdirectory(page)
roadtest_embed(roadtest_report ${CMAKE_CURRENT_BINARY_DIR}/page/report.html)
