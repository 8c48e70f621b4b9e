-- A wave of braking must not grow as it travels back through a platoon.
local actors = {
  lead = {at = {road = 1, lane = -1, s = 200}, speed = "50 km/h", agent = "autopilot"},
}
for i = 1, 6 do
  actors["car" .. i] = {at = {ahead_of = "lead", by = -25 * i}, speed = "50 km/h", agent = "autopilot"}
end

local function lead_goes(speed, from)
  return {when = "time > " .. from, action = {set_speed = {actor = "lead", speed = speed}}}
end

return {
  name = "A platoon damps a wave of braking",
  tags = {"following"},
  map = {street = {length = "1200 m"}},
  actors = actors,
  events = {lead_goes("15 km/h", 10), lead_goes("50 km/h", 16)},
  expect = {
    {no_collision = "all"},
    {eventually = {value = "lead.speed", below = "16 km/h"}},
    {always = {value = "car6.speed", above = "16 km/h"}},
  },
}
