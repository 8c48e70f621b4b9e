roadtest_library(server OPTIMIZE -O1 USES carla LINKS Boost::headers msgpack::msgpack)
