local stepped_off, longest

local function time_crossings(event)
  if event.kind == "enter_road" then stepped_off = event.time end
  if event.kind == "leave_road" then longest = math.max(longest or 0, event.time - stepped_off) end
end

-- Crossing 7 m of roadway at 1.4 m/s takes 5 s.
local function takes_five_seconds()
  if not longest then return fail("nobody crossed") end
  if math.abs(longest - 5) > 0.3 then fail("the crossing took " .. longest .. " s") end
end

return {
  name = "A hook times a crossing from the walker's events",
  tags = {"walkers", "lua"},
  map = {street = {crosswalks = {100}}},
  actors = {
    ann = {
      blueprint = "walker.pedestrian.0020",
      at = {road = 1, lane = -2, s = 100},
      agent = {type = "walker", speed = "1.4 m/s", to = {road = 1, lane = 2, s = 100}},
    },
  },
  expect = {{hook = {on_event = time_crossings, on_end = takes_five_seconds}}},
}
