-- At 50 km/h a car stops comfortably in about 35 m. If the light turns yellow nearer than that, the car should drive on.
local line = 196.5

local function yellow_at(gap, verdict, expectation)
  return {
    name = string.format("%s when the light turns yellow %d m ahead", verdict, gap),
    tags = {"junctions", "lights"},
    map = {street = {length = "400 m", crosswalks = {200}, lights = true}},
    duration = "20 s",
    lights = "green",
    actors = {ego = {at = {road = 1, lane = -1, s = 100}, speed = "50 km/h", agent = "autopilot"}},
    events = {
      {
        when = function() return ego.s > line - gap end,
        action = {set_light = {id = 10, state = "yellow"}},
      },
    },
    expect = {expectation},
  }
end

local carries_on = {always = {value = "ego.speed", above = "45 km/h", within = "10 s"}}
local stops = {always = {value = "ego.s", below = line - 2.5}}

return {
  yellow_at(10, "Carries on", carries_on),
  yellow_at(20, "Carries on", carries_on),
  yellow_at(40, "Stops", stops),
  yellow_at(60, "Stops", stops),
}
