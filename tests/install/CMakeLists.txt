# This target is never built: it lists the examples in compile_commands.json, for clang-tidy.
add_library(library_example OBJECT EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/examples/library/two_loops.cpp
                                                    ${PROJECT_SOURCE_DIR}/examples/library/scenarios_test.cpp)
target_link_libraries(library_example PRIVATE roadtest::roadtest GTest::gtest)
set_target_properties(library_example PROPERTIES UNITY_BUILD OFF)

if(NOT ROADTEST_SANITIZE)
  foreach(way prefix deb)
    add_test(NAME install.${way} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/check.sh ${way} ${PROJECT_SOURCE_DIR}
                                         ${PROJECT_BINARY_DIR} ${CMAKE_CXX_COMPILER})
    set_tests_properties(install.${way} PROPERTIES SKIP_RETURN_CODE 77 RESOURCE_LOCK install_manifest)
  endforeach()
endif()
