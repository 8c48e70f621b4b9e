#pragma once

#include <sstream>
#include <string>
#include <vector>

#include "roadtest/cli/command_line.hpp"

namespace roadtest::test {

/// The exit status and output of a command.
struct Ran {
  int status = 0;
  std::string out;
  std::string err;
};

/// Runs a roadtest command line in this process. The test must link roadtest::cli.
inline Ran roadtest(const std::vector<std::string>& arguments, const std::string& input = "") {
  std::istringstream in(input);
  std::ostringstream out;
  std::ostringstream err;
  const int status = run_command_line(arguments, {.in = in, .out = out, .err = err});
  return {status, out.str(), err.str()};
}

}  // namespace roadtest::test
