-- The test track that the pedestrian grids share. A name that starts with _ is not run as a scenario.
local track = {half_width = 0.92, nose = 2.45, impact_s = 150}

--- A place `offset` metres to the right of the car's path.
function track.place(s, offset) return {road = 1, lane = -1, s = s, offset = offset} end

--- How far to the right of the car's middle a share of its width lies, counted from the near side.
function track.across(share) return track.half_width * (1 - 2 * share) end

--- A car that holds `speed` km/h toward the point of impact, from 6 s away.
function track.scenario(name, speed)
  local cruise = speed .. " km/h"
  return {
    name = string.format("Euro NCAP %s at %s", name, cruise),
    tags = {"euro_ncap", "pedestrians"},
    map = {street = {length = "300 m", parking = true, speed_limit = "80 km/h"}},
    duration = "15 s",
    actors = {
      ego = {
        at = track.place(track.impact_s - track.nose - 6 * kmh(speed), 0),
        speed = cruise,
        agent = {type = "autopilot", speed = cruise, overtakes = false},
      },
    },
    expect = {{no_collision = "ego"}},
  }
end

return track
