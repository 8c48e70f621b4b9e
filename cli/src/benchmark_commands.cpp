#include "command.hpp"

namespace roadtest::cli {

Commands benchmark_commands() { return {}; }

}  // namespace roadtest::cli
