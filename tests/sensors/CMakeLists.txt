roadtest_tests(sensors roadtest::sensors roadtest::world PNG::PNG nlohmann_json::nlohmann_json TBB::tbb)
