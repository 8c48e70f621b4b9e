-- An adult walks at 5 km/h along the car's path, with her back to it.
local track = require "_track"

local function along(name, share, speed)
  local scenario = track.scenario(name, speed)
  local offset = track.across(share)
  scenario.actors.walker = {
    blueprint = "walker.pedestrian.0020",
    at = track.place(track.impact_s - 6 * kmh(5), offset),
    speed = "5 km/h",
  }
  scenario.events = {
    {when = "time >= 0", action = {walk = {actor = "walker", to = track.place(250, offset), speed = "5 km/h"}}},
  }
  return scenario
end

local scenarios = {}
for speed = 20, 60, 10 do table.insert(scenarios, along("CPLA-50", 0.5, speed)) end
for speed = 50, 80, 10 do table.insert(scenarios, along("CPLA-25", 0.25, speed)) end
return scenarios
