add_executable(write_seeds write_seeds.cpp)
target_link_libraries(write_seeds PRIVATE roadtest::roadtest test_support)

# libFuzzer targets for all that roadtest parses. They need Clang and ROADTEST_SANITIZE.
if(NOT (ROADTEST_SANITIZE AND CMAKE_CXX_COMPILER_ID STREQUAL "Clang"))
  return()
endif()

foreach(parser opendrive openscenario rpc scenario trace)
  add_executable(${parser}_fuzzer ${parser}_fuzzer.cpp)
  target_link_libraries(${parser}_fuzzer PRIVATE roadtest::roadtest test_support)
  target_link_options(${parser}_fuzzer PRIVATE -fsanitize=fuzzer)
endforeach()

add_executable(write_requests write_requests.cpp)
target_link_libraries(write_requests PRIVATE roadtest::roadtest)
foreach(target rpc_fuzzer write_requests)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/server/src)
  target_link_libraries(${target} PRIVATE msgpack::msgpack)
endforeach()

foreach(format opendrive openscenario rpc scenario recording trace)
  add_test(NAME parsers.${format} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/fuzz.sh ${PROJECT_BINARY_DIR} ${format}
                                          -seed=1 -runs=2000)
endforeach()
