roadtest_tests(carla roadtest::carla Recast::Detour Recast::DetourCrowd)
