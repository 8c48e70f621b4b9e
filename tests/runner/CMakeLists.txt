roadtest_tests(runner roadtest::report TBB::tbb)
