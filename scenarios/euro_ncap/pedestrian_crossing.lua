-- Each walker sets off so that a car that did not brake would hit her at the given share of its width.
local track = require "_track"

local tests = {
  {name = "CPFA-50", from = -6, pace = 8, share = 0.5},  -- An adult runs from the far side.
  {name = "CPNA-25", from = 4, pace = 5, share = 0.25},  -- An adult walks from the near side.
  {name = "CPNA-75", from = 4, pace = 5, share = 0.75},
  {name = "CPNCO-50", from = 4, pace = 5, share = 0.5, seen_from = 1.9},  -- A child, from behind a parked car.
}

local function crossing(test, speed)
  local scenario = track.scenario(test.name, speed)
  local from, pace = test.seen_from or test.from, test.pace .. " km/h"
  local lead_time = math.abs(from - track.across(test.share)) / kmh(test.pace)
  local start = track.place(track.impact_s, from)
  start.yaw = from > 0 and -90 or 90
  scenario.events = {
    {
      name = "sets off",
      when = function() return time >= 6 - lead_time end,
      action = {
        {spawn = {actor = "walker", blueprint = "walker.pedestrian.0020", at = start, speed = pace}},
        {walk = {actor = "walker", to = track.place(track.impact_s, -test.from), speed = pace}},
      },
    },
  }
  if test.seen_from then
    scenario.actors.parked = {at = track.place(track.impact_s - 3.5, 2.85)}
    -- From 60 km/h no brake stops in the 23 m that are left. Euro NCAP asks for 20 km/h less at the impact.
    if speed == 60 then
      scenario.expect = {{always = {value = "ego.speed", below = "40 km/h", after = "ego.s > 147", within = "1 s"}}}
    end
  end
  return scenario
end

local scenarios = {}
for _, test in ipairs(tests) do
  for speed = 10, 60, 10 do table.insert(scenarios, crossing(test, speed)) end
end
return scenarios
