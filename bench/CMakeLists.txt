find_package(benchmark REQUIRED)

# roadtest_benchmark(NAME library...) makes the program NAME_bench from NAME.cpp.
function(roadtest_benchmark name)
  add_executable(${name}_bench ${name}.cpp)
  target_link_libraries(${name}_bench PRIVATE benchmark::benchmark_main fmt::fmt ${ARGN})
  target_compile_options(${name}_bench PRIVATE $<$<CXX_COMPILER_ID:Clang>:-Wno-pedantic>) # BENCHMARK uses __COUNTER__.
endfunction()

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
include_directories(.)
foreach(file IN LISTS folders)
  cmake_path(GET file PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
