#include "roadtest/cli/command_line.hpp"

int main(int argc, char** argv) {
  return roadtest::run_command_line({argv + 1, argv + argc}, roadtest::Console::of_process());
}
