# The library as users get it: the target roadtest::roadtest, and its installation.

get_property(libraries GLOBAL PROPERTY ROADTEST_LIBRARIES)
list(REMOVE_ITEM libraries roadtest_cli)

add_library(roadtest_all INTERFACE)
add_library(roadtest::roadtest ALIAS roadtest_all)
set_target_properties(roadtest_all PROPERTIES EXPORT_NAME roadtest)
target_include_directories(roadtest_all INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(roadtest_all INTERFACE ${libraries})
# The headers' inline arithmetic must round in a user's program as it does in roadtest's own.
target_compile_options(roadtest_all INTERFACE -ffp-contract=off)

if(NOT SKBUILD)
  include(install.cmake)
  include(package.cmake)
endif()
