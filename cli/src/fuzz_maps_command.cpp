#include "command.hpp"

namespace roadtest::cli {

Commands fuzz_maps_command() { return {}; }

}  // namespace roadtest::cli
