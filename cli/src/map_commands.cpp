#include "command.hpp"

namespace roadtest::cli {

Commands map_commands() { return {}; }

}  // namespace roadtest::cli
