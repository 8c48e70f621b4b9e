-- Four cars reach junction 105 together, and each crosses the path of two others.
local function straight_on(from, to, lane)
  return {
    at = {road = from, lane = lane, s = 40.5},
    agent = {type = "autopilot", to = {road = to, lane = lane, s = 40}},
  }
end

return {
  name = "Four cars take turns at an all-way stop",
  tags = {"junctions", "signs"},
  map = {grid = {control = "stop"}},
  actors = {
    eastbound = straight_on(3, 4, -1),
    westbound = straight_on(4, 3, 1),
    southbound = straight_on(8, 11, -1),
    northbound = straight_on(11, 8, 1),
  },
  expect = {
    {obeys_stop_signs = "all"},
    {no_collision = "all"},
    {arrives = {actor = "all", within = "45 s"}},
  },
}
