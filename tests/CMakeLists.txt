find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

add_library(test_support STATIC support/files.cpp)
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC roadtest::base fmt::fmt GTest::gmock GTest::gtest)
set_source_files_properties(support/files.cpp PROPERTIES COMPILE_DEFINITIONS SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# roadtest_tests(NAME library...)
#
# Makes the program NAME_tests from the current folder. Suites whose name starts with "Reference"
# read outside data and get the label `reference`.
function(roadtest_tests name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_tests ${sources})
  target_link_libraries(${name}_tests PRIVATE test_support GTest::gtest_main ${ARGN})
  target_compile_options(${name}_tests PRIVATE -O0) # The work is in the libraries; this halves the build.
  set(common DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES TEST_PREFIX ${name}.
             PROPERTIES ENVIRONMENT RC_PARAMS=seed=1)
  gtest_discover_tests(${name}_tests TEST_FILTER "-Reference*:*/Reference*" ${common})
  gtest_discover_tests(${name}_tests TEST_FILTER "Reference*:*/Reference*" ${common} LABELS reference)
endfunction()

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(file IN LISTS folders)
  cmake_path(GET file PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
