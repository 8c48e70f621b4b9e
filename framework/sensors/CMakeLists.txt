roadtest_library(sensors OPTIMIZE -O3 USES model LINKS Eigen3::Eigen PNG::PNG TBB::tbb)

# Lets the compiler vectorise the cameras' loops, which changes no result.
target_compile_options(roadtest_sensors PRIVATE -fno-trapping-math)
# Eigen's own vector code sums in an order that depends on the instruction set.
target_compile_definitions(roadtest_sensors PRIVATE EIGEN_DONT_VECTORIZE)
