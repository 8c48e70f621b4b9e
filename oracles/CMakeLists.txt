# Oracles see no search, world or agent code, so a fault in that code cannot also corrupt its check.
roadtest_library(oracles USES model trace LINKS Boost::headers Eigen3::Eigen)
