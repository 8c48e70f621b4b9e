roadtest_library(server OPTIMIZE -O1 USES carla LINKS Boost::headers)
target_include_directories(roadtest_server SYSTEM PRIVATE ${MSGPACK_INCLUDE_DIR})
target_compile_definitions(roadtest_server PRIVATE MSGPACK_NO_BOOST)
