-- Several lanes lie under a car in a junction. The route must start on the lane that matches the car's heading.
local function start(heading, at, to)
  return {
    name = "Plans from inside a junction, heading " .. heading,
    tags = {"routes", "reported"},
    map = "town",
    lights = "green",
    actors = {ego = {at = at, agent = {type = "autopilot", to = to}}},
    expect = {
      {route = {actor = "ego", max_length = "60 m"}},
      {arrives = {actor = "ego", within = "15 s"}},
      {keeps_direction = "ego"},
    },
  }
end

return {
  start("east", {x = 198.25, y = 1.75, yaw = 0}, {road = 2, lane = -1, s = 30}),
  start("south", {x = 198.25, y = 1.75, yaw = 90}, {road = 4, lane = -1, s = 30}),
  start("west", {x = 201.75, y = -1.75, yaw = 180}, {road = 1, lane = 1, s = 144}),
  start("north", {x = 201.75, y = -1.75, yaw = -90}, {road = 3, lane = 1, s = 64}),
}
