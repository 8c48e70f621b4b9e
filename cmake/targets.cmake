# roadtest_library(NAME [OPTIMIZE flag] [USES folder...] [LINKS library...])
#
# Makes the current folder the target roadtest::NAME. Its include/ is what users and later folders
# see; its src/ is private. USES names earlier folders, and LINKS outside libraries that stay private.
# OPTIMIZE lowers the Release build's level for a folder that takes little of a run's time, so that it builds sooner.
function(roadtest_library name)
  cmake_parse_arguments(arg "" "OPTIMIZE" "USES;LINKS" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
  set(target roadtest_${name})
  add_library(${target} STATIC ${sources})
  add_library(roadtest::${name} ALIAS ${target})
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> PRIVATE src)
  target_compile_features(${target} PUBLIC cxx_std_20)
  list(TRANSFORM arg_LINKS REPLACE "^(Boost|CLI11|Eigen3|msgpack|nlohmann_json)::.*" "$<BUILD_INTERFACE:\\0>") # Headers alone.
  target_link_libraries(${target} PRIVATE fmt::fmt ${arg_LINKS})
  if(arg_OPTIMIZE)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:${arg_OPTIMIZE}>)
  endif()
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  set_property(GLOBAL APPEND PROPERTY ROADTEST_LIBRARIES ${target})
  foreach(folder IN LISTS arg_USES)
    if(NOT TARGET roadtest::${folder})
      message(FATAL_ERROR "${name} may not use ${folder}: it does not come earlier in the top CMakeLists.txt")
    endif()
    target_link_libraries(${target} PUBLIC roadtest::${folder})
  endforeach()
endfunction()

# roadtest_embed(TARGET FILE...)
#
# Lets the target's sources have a text file as a string literal, through #include "NAME.inc", where NAME is
# the file's. Nothing then needs to lie beside the program.
function(roadtest_embed target)
  foreach(file IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH file)
    cmake_path(GET file FILENAME name)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
    file(READ ${file} text)
    file(CONFIGURE OUTPUT embedded/${name}.inc CONTENT "R\"embedded(@text@)embedded\"\n" @ONLY)
  endforeach()
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)
  target_compile_options(${target} PRIVATE -Wno-overlength-strings)
endfunction()
