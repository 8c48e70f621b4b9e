roadtest_library(map USES geometry LINKS pugixml::pugixml)

roadtest_embed(roadtest_map ${PROJECT_SOURCE_DIR}/assets/town.xodr)

# Writes assets/town.xodr to standard output.
add_executable(draw_town EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/assets/draw_town.cpp)
target_include_directories(draw_town PRIVATE src)
target_link_libraries(draw_town PRIVATE roadtest::map)
