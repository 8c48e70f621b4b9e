find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m pybind11 --cmakedir
                OUTPUT_VARIABLE pybind11_folder OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(pybind11 2.10 REQUIRED CONFIG HINTS ${pybind11_folder})

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
pybind11_add_module(roadtest_python MODULE NO_EXTRAS ${sources})
target_link_libraries(roadtest_python PRIVATE roadtest::cli roadtest::carla fmt::fmt)
target_compile_options(roadtest_python PRIVATE -O1) # The work is in the libraries.
set_target_properties(roadtest_python PROPERTIES OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY roadtest)

if(SKBUILD)
  install(TARGETS roadtest_python DESTINATION roadtest COMPONENT python)
else()
  # With links to the sources beside the module, this folder can go on PYTHONPATH.
  file(GLOB entries RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS roadtest/*.py roadtest/carla)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/roadtest)
  foreach(entry IN LISTS entries)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${entry} ${CMAKE_CURRENT_BINARY_DIR}/${entry} SYMBOLIC)
  endforeach()
endif()
