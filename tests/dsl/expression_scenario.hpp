#pragma once

#include <string>

#include "scenarios.hpp"

namespace roadtest::test {

/// A Lua scenario of 2 s in which ego does 10 m/s. `kid` is absent, and "late" has not fired, for the first
/// second. "unfired" never fires. The prologue is on line 1, and the expectation on line 2.
inline std::string scenario_with(const std::string& expectation, const std::string& prologue = "") {
  return prologue + "\nreturn {expect = {{" + expectation + R"(}},
  end_when = function() return false end,  -- Only a scenario with a function sees its file's globals.
  map = {street = {lights = true, crosswalks = {100}}}, duration = 2, params = {r = 1, word = "any"},
  actors = {ego = {at = {road = 1, lane = -1, s = 10}, speed = "10 m/s", agent = "autopilot"}},
  events = {
    {name = "late", when = "time > 1", action = {spawn = {name = "kid", at = {road = 1, lane = 1, s = 90}}}},
    {name = "unfired", when = "time > 9", optional = true, action = {destroy = "ego"}}}})";
}

inline std::string failures_of(const std::string& expectation, const std::string& prologue = "") {
  return failures(run_one(scenario_with(expectation, prologue), "case.lua"));
}

inline std::string as_text(const std::string& expression) { return "[==[" + expression + "]==]"; }

inline std::string as_function(const std::string& expression) {
  return "function() return " + expression + " end";
}

/// A function that is more than one `return`.
inline std::string as_statements(const std::string& expression) {
  return "function() local result = " + expression + " return result end";
}

}  // namespace roadtest::test
