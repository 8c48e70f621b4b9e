#pragma once

#include <string_view>

namespace roadtest::dsl {

/// Lua code that runs first in every Sandbox. It stops the standard libraries from bypassing the instruction
/// and memory limits, and removes their nondeterminism. The Sandbox passes it two C++ functions.
inline constexpr std::string_view lua_prelude = R"lua(
local load_module, look_up_global = ...
local raw_next, raw_pcall, raw_setmetatable, raw_sort, raw_tostring = next, pcall, setmetatable, table.sort, tostring
local error, type, rawget, getmetatable, select = error, type, rawget, getmetatable, select
local find, gmatch, move, unpack = string.find, string.gmatch, table.move, table.unpack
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

-- Lua's quicksort draws its pivots from the clock, so ties would fall differently. This is a stable merge sort.
local function less(a, b) return a < b end
function table.sort(list, before)
  if type(list) ~= "table" then error("table.sort takes a table, but got " .. type(list)) end
  before = before or less
  local left = {}
  local function sort(first, last)
    if first >= last then return end
    local middle = (first + last) // 2
    sort(first, middle)
    sort(middle + 1, last)
    move(list, first, middle, first, left)
    local i, j, out = first, middle + 1, first
    while i <= middle and j <= last do
      if before(list[j], left[i]) then list[out], j = list[j], j + 1 else list[out], i = left[i], i + 1 end
      out = out + 1
    end
    move(left, i, middle, out, list)
  end
  sort(1, #list)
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

-- Lua's own order of keys differs between states, so `pairs` and `next` sort them. The only userdata are actors.
local function key_before(a, b)
  local kind = type(a)
  if kind ~= type(b) then return kind < type(b) end
  if kind == "number" or kind == "string" then return a < b end
  if kind == "userdata" then return a.name < b.name end
  return a == false and b == true
end
local function keys_of(object)
  local keys, seen = {}, {}
  for key in raw_next, object do
    local kind = type(key)
    if seen[kind] and (kind == "table" or kind == "function") then
      error("keys that are " .. kind .. "s have no order that repeats; keep them in a list, and use ipairs")
    end
    keys[#keys + 1], seen[kind] = key, true
  end
  return keys
end
function pairs(object)
  local metatable = getmetatable(object)
  if type(metatable) == "table" and metatable.__pairs then return metatable.__pairs(object) end
  local keys, at = keys_of(object), 0
  raw_sort(keys, key_before)
  return function()
    repeat at = at + 1 until keys[at] == nil or rawget(object, keys[at]) ~= nil
    if keys[at] ~= nil then return keys[at], rawget(object, keys[at]) end
  end
end

local function first_key(object)
  local keys = keys_of(object)
  local first = keys[1]
  for i = 2, #keys do
    if key_before(keys[i], first) then first = keys[i] end
  end
  return first
end
-- A traversal by `next` sorts its table's keys once, and keeps its place among them.
local traversals = raw_setmetatable({}, {__mode = "k"})
local function key_after(object, key)
  local traversal = traversals[object]
  if not traversal or traversal.keys[traversal.at] ~= key then
    local keys, at = keys_of(object), 0
    raw_sort(keys, key_before)
    while keys[at + 1] ~= nil and not key_before(key, keys[at + 1]) do at = at + 1 end
    traversal = {keys = keys, at = at}
    traversals[object] = traversal
  end
  local keys, at = traversal.keys, traversal.at
  repeat at = at + 1 until keys[at] == nil or rawget(object, keys[at]) ~= nil
  traversal.at = at
  return keys[at]
end
function next(object, key)
  if raw_next(object) == nil then return nil end
  if key == nil then traversals[object], key = nil, first_key(object) else key = key_after(object, key) end
  if key == nil then return nil end
  return key, rawget(object, key)
end

-- Addresses differ between states, so an object's text has a serial number instead.
local has_address = {table = true, ["function"] = true, userdata = true}
local serials, last_serial = raw_setmetatable({}, {__mode = "k"}), 0
local raw_format = string.format
local function text_of(value)
  local text = raw_tostring(value)
  if not has_address[type(value)] or not find(text, raw_format("%p", value), 1, true) then return text end
  if not serials[value] then serials[value], last_serial = last_serial + 1, last_serial + 1 end
  return type(value) .. ": " .. serials[value]
end
tostring = text_of
function string.format(pattern, ...)
  if type(pattern) == "string" and find(pattern, "p", 1, true) then
    for conversion in gmatch(pattern, "%%[^%a%%]*(.?)") do
      if conversion == "p" then error("%p is not available, because addresses do not repeat") end
    end
  end
  local values, count = {...}, select("#", ...)
  for i = 1, count do
    if has_address[type(values[i])] then values[i] = text_of(values[i]) end
  end
  return raw_format(pattern, unpack(values, 1, count))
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
