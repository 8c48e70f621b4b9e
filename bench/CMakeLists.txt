find_package(benchmark REQUIRED)

# roadtest_benchmark(NAME library...) makes the program NAME_bench from NAME.cpp.
function(roadtest_benchmark name)
  add_executable(${name}_bench ${name}.cpp)
  target_link_libraries(${name}_bench PRIVATE benchmark::benchmark_main fmt::fmt ${ARGN})
endfunction()

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
include_directories(.)
foreach(file IN LISTS folders)
  cmake_path(GET file PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
