# Oracles see no search, world or agent code, so a fault there cannot hide itself.
roadtest_library(oracles USES model trace LINKS Boost::headers Eigen3::Eigen)
