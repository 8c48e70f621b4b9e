roadtest_library(world USES model)

# Lets the compiler vectorise the vehicle model's loops. Neither option changes a result.
set_source_files_properties(src/vehicle_step.cpp PROPERTIES COMPILE_OPTIONS "$<$<CONFIG:Release>:-O3>;-fno-trapping-math")
