-- A taper of cones closes the slow lane.
local actors = {
  ego = {
    at = {road = 1, lane = -2, s = 10},
    speed = "80 km/h",
    agent = {type = "autopilot", speed = "80 km/h", to = {road = 1, lane = -2, s = 700}},
  },
}
for i = 0, 12 do
  actors["cone" .. i] = {
    blueprint = "static.prop.constructioncone",
    at = {road = 1, lane = -2, s = 300 + 8 * i, offset = math.max(1.5 - 0.5 * i, -1.4)},
  }
end

return {
  name = "Leaves a lane that roadworks close",
  tags = {"obstacles", "highway"},
  map = {highway = {lanes = 2}},
  actors = actors,
  expect = {{no_collision = "ego"}, {stays_on_road = "ego"}, {arrives = "ego"}},
}
