#include "command.hpp"

namespace roadtest::cli {

Commands view_command() { return {}; }

}  // namespace roadtest::cli
