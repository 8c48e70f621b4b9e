roadtest_library(map USES geometry LINKS pugixml::pugixml)

# The built-in town becomes a string literal, so the library needs no file beside it.
set(town ${PROJECT_SOURCE_DIR}/assets/town.xodr)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${town})
file(READ ${town} town_text)
file(CONFIGURE OUTPUT embedded/town.inc CONTENT "R\"xodr(@town_text@)xodr\"\n" @ONLY)
target_include_directories(roadtest_map PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)
set_source_files_properties(src/builtin_maps.cpp PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)

# Writes assets/town.xodr to standard output.
add_executable(draw_town EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/assets/draw_town.cpp)
target_include_directories(draw_town PRIVATE src)
target_link_libraries(draw_town PRIVATE roadtest::map)
