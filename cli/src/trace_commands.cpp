#include "command.hpp"

namespace roadtest::cli {

Commands trace_commands() { return {}; }

}  // namespace roadtest::cli
