#pragma once

#include <string_view>

namespace roadtest::dsl {

/// Lua code that runs first in every Sandbox. It stops the standard libraries from bypassing the instruction
/// and memory limits, and removes their nondeterminism. The Sandbox passes it two C++ functions.
inline constexpr std::string_view lua_prelude = R"lua(
local load_module, look_up_global = ...
local raw_next, raw_pcall, raw_setmetatable, sort, find = next, pcall, setmetatable, table.sort, string.find
local error, type, rawget, getmetatable = error, type, rawget, getmetatable
dofile, loadfile, load, collectgarbage, warn, string.dump = nil

local function unless_out_of_memory(ok, ...)
  if not ok and ... == "not enough memory" then error(..., 0) end
  return ok, ...
end
function pcall(...) return unless_out_of_memory(raw_pcall(...)) end

-- Lua counts no instructions in a message handler or a finalizer.
local function handled(handler, ok, ...)
  if ok then return ok, ... end
  return false, handler(...)
end
function xpcall(body, handler, ...) return handled(handler, unless_out_of_memory(raw_pcall(body, ...))) end
function setmetatable(object, metatable)
  if type(metatable) == "table" and rawget(metatable, "__gc") ~= nil then error("__gc is not available") end
  return raw_setmetatable(object, metatable)
end

-- Lua counts no instructions inside library functions, so each call's work is estimated and limited first.
local function bound(library, name, work)
  local unbounded = library[name]
  library[name] = function(...)
    if work(...) > 1e9 then error(name .. " would take too long on arguments of this size") end
    return unbounded(...)
  end
end
local function matching_cost(text, pattern, _, plain)
  if type(text) ~= "string" or type(pattern) ~= "string" then return 0 end
  local ways, repeats, at = #text + 1.0, 1, 0
  while plain ~= true and ways < 1e9 do
    at = find(pattern, "[-+*?b]", at + 1)
    if not at then break end
    local sign, escaped = pattern:sub(at, at), pattern:sub(at - 1, at - 1) == "%" and pattern:sub(at - 2, at - 2) ~= "%"
    if sign == "?" and not escaped then
      ways = ways * 2
    elseif (sign == "b") == escaped then
      repeats = repeats + 1
      ways = ways * (#text + repeats) / repeats
    end
  end
  return ways * (1 + #pattern / 16)
end
local function list_cost(list) return type(list) == "table" and 100.0 * #list or 0 end
bound(string, "find", matching_cost)
for _, name in ipairs {"match", "gmatch", "gsub"} do
  bound(string, name, function(text, pattern) return matching_cost(text, pattern) end)
end
for _, name in ipairs {"insert", "remove", "sort"} do bound(table, name, list_cost) end
bound(table, "move", function(_, first, last) return 100.0 * ((tonumber(last) or 0) + 0.0 - (tonumber(first) or 0)) end)
bound(string, "rep", function(_, count) return tonumber(count) or 0 end)

-- Lua's own order of keys differs between states, so `pairs` sorts them.
local function before(a, b)
  local kind = type(a)
  if kind ~= type(b) then return kind < type(b) end
  if kind == "number" or kind == "string" then return a < b end
  return a == false and b == true
end
function pairs(object)
  local metatable = getmetatable(object)
  if type(metatable) == "table" and metatable.__pairs then return metatable.__pairs(object) end
  local keys, at = {}, 0
  for key in raw_next, object do keys[#keys + 1] = key end
  sort(keys, before)
  return function()
    repeat at = at + 1 until keys[at] == nil or rawget(object, keys[at]) ~= nil
    if keys[at] ~= nil then return keys[at], rawget(object, keys[at]) end
  end
end
local randomseed = math.randomseed
function math.randomseed(seed, ...) return randomseed(seed or 1, ...) end
randomseed(1)

local modules = {}
function require(name)
  if modules[name] == nil then
    local module = load_module(name)(name)
    modules[name] = module == nil or module
  end
  return modules[name]
end

raw_setmetatable(_G, {__index = look_up_global, __metatable = false})
)lua";

}  // namespace roadtest::dsl
