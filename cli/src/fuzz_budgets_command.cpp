#include "command.hpp"

namespace roadtest::cli {

Commands fuzz_budgets_command() { return {}; }

}  // namespace roadtest::cli
