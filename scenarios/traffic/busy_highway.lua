-- A hook keeps state from tick to tick, so it can check what no single expression can.
local changes, last_lane = 0, nil

return {
  name = "Makes headway on a busy highway without weaving between lanes",
  tags = {"traffic", "highway"},
  map = {highway = {length = "4000 m", speed_limit = "100 km/h"}},
  duration = "90 s",
  traffic = {vehicles = 40},
  actors = {ego = {at = {road = 1, lane = -2, s = 10}, agent = "autopilot"}},
  expect = {
    {no_collision = "all"},
    {eventually = {value = "ego.s", above = "2000 m"}},
    {
      hook = {
        on_tick = function()
          if last_lane and ego.lane ~= last_lane then changes = changes + 1 end
          last_lane = ego.lane
        end,
        on_end = function()
          if changes > 4 then fail("ego changed lane " .. changes .. " times") end
        end,
      },
    },
  },
}
