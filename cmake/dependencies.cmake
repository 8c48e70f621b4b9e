# The libraries that roadtest's own link to. This file is installed, for find_package(roadtest).

find_package(fmt REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)
find_package(Lua 5.4 EXACT REQUIRED)
find_package(PNG REQUIRED)
find_package(pugixml REQUIRED)
find_package(TBB REQUIRED)
find_package(yaml-cpp REQUIRED)

if(NOT TARGET Lua::Lua)
  add_library(Lua::Lua INTERFACE IMPORTED GLOBAL)
  target_include_directories(Lua::Lua INTERFACE ${LUA_INCLUDE_DIR})
  target_link_libraries(Lua::Lua INTERFACE ${LUA_LIBRARIES})
endif()

# Debian's librecast-dev has no CMake package.
find_path(RECAST_INCLUDE_DIR Recast.h PATH_SUFFIXES recastnavigation REQUIRED)
foreach(recast_part IN ITEMS Recast Detour DetourCrowd)
  if(NOT TARGET Recast::${recast_part})
    find_library(RECAST_${recast_part}_LIBRARY ${recast_part} REQUIRED)
    add_library(Recast::${recast_part} INTERFACE IMPORTED GLOBAL)
    target_include_directories(Recast::${recast_part} INTERFACE ${RECAST_INCLUDE_DIR})
    target_link_libraries(Recast::${recast_part} INTERFACE ${RECAST_${recast_part}_LIBRARY})
  endif()
endforeach()
