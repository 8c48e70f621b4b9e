// Lua gives the same result on every start of the program.

#include "scenarios.hpp"

namespace roadtest::test {
namespace {

/// The text that the Lua statements return, or their error.
std::string lua_result(const std::string& statements) {
  const CaseResult result = run_one(
      "local function name() " + statements +
          " end return {name = name(), map = {street = {}}, duration = 0.05, expect = {{always = 'true'}}}",
      "case.lua");
  return result.error ? to_string(*result.error) : result.info.name;
}

TEST(LuaOrder, NextGoesInOrderOfKey) {
  const std::string start = "local all, t = '', {d = 1, b = 1, a = 1, c = 1, e = 1, [2] = 1, [false] = 1} ";
  EXPECT_EQ(lua_result(start + "for k in next, t do all = all .. tostring(k) end return all"), "false2abcde");
  EXPECT_EQ(lua_result(start + "for k in next, t do t[k], t.c = nil all = all .. tostring(k) end return all"),
            "false2abde");
  EXPECT_EQ(lua_result(start + "return next(t, 'c') .. next(t, 'a') .. tostring(next(t, 'e'))"), "dbnil");
  EXPECT_EQ(lua_result("return tostring(next({}))"), "nil");
}

TEST(LuaOrder, ALongTraversalByNextStaysWithinTheInstructionLimit) {
  EXPECT_EQ(lua_result("local t, sum = {}, 0 for i = 1, 10000 do t['k' .. i] = i end "
                       "for _, i in next, t do sum = sum + i end return 'sum ' .. sum"),
            "sum 50005000");
}

TEST(LuaOrder, KeysWithNoOrderCannotBeTraversed) {
  for (const char* statements :
       {"pairs {[{}] = 1, [{}] = 2}", "next {[{}] = 1, [{}] = 2, 3}", "pairs {[print] = 1, [type] = 2}"}) {
    EXPECT_THAT(lua_result(statements), testing::StartsWith("case.lua:1: keys that are")) << statements;
  }
  EXPECT_EQ(lua_result("local a, b = {}, {} return ({[a] = 'a', [b] = 'b'})[b]"), "b");
}

TEST(LuaOrder, ActorsAsKeysGoInOrderOfName) {
  EXPECT_TRUE(passes(R"(
local function at(s) return {at = {road = 1, lane = -1, s = s}} end
return {map = {street = {}}, duration = 0.05, actors = {a = at(10), b = at(20), c = at(30), d = at(40)},
  expect = {{always = function()
    local all = ""
    for car in pairs {[d] = 1, [b] = 1, [a] = 1, [c] = 1} do all = all .. car.name end
    return all == "abcd"
  end}}})",
                     "case.lua"));
}

TEST(LuaOrder, SortIsStable) {
  EXPECT_EQ(lua_result(R"(
for _, size in ipairs {0, 1, 2, 3, 7, 100, 2001} do
  local list = {}
  for i = 1, size do list[i] = {id = i, rank = math.random(5)} end
  table.sort(list, function(a, b) return a.rank < b.rank end)
  assert(#list == size)
  for i = 2, size do assert(list[i - 1].rank * 1e4 + list[i - 1].id < list[i].rank * 1e4 + list[i].id) end
end
local words = {"c", "a", "b"}
table.sort(words)
return table.concat(words))"),
            "abc");
}

TEST(LuaOrder, NoTextHoldsAnAddress) {
  EXPECT_EQ(lua_result("local t = {} return ('%s %s %s %d%%p'):format(tostring(t), print, t, 5)"),
            "table: 1 function: 2 table: 1 5%p");
  EXPECT_EQ(lua_result("return tostring(setmetatable({}, {__tostring = function() return 'own' end}))"),
            "own");
  EXPECT_THAT(lua_result("return ('%20p'):format('text')"), testing::HasSubstr("%p is not available"));
}

TEST(LuaPrint, CannotIssueAGitHubCommand) {
  testing::internal::CaptureStderr();
  run_one("print('::error::boo'); return {map = 'town', duration = 1, expect = {{always = 'time < 2'}}}",
          "case.lua");
  EXPECT_THAT(testing::internal::GetCapturedStderr(), testing::StartsWith("| ::error::boo"));
}

}  // namespace
}  // namespace roadtest::test
