-- A Lua file returns what a YAML file holds, or a list of such scenarios.
local scenarios = {}
for _, cars in ipairs {10, 30} do
  scenarios[#scenarios + 1] = {
    name = "Crosses the town among " .. cars .. " cars",
    map = "town",
    duration = "5 min",
    traffic = {vehicles = cars, walkers = 20},
    actors = {
      ego = {at = {road = 1, lane = -1, s = 20}, agent = {type = "autopilot", to = {road = 8, lane = -1, s = 200}}},
    },
    expect = {{arrives = "ego"}, {route_optimal = "ego"}, {no_collision = "all"}, {obeys_lights = "all"}},
  }
end
return scenarios
