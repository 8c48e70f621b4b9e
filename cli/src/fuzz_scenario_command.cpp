#include "command.hpp"

namespace roadtest::cli {

Commands fuzz_scenario_command() { return {}; }

}  // namespace roadtest::cli
