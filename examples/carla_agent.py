"""A whole driver for roadtest's `python` agent, written against CARLA's API.

It keeps to its lane, takes the branch that ends nearest to its goal, and stops at red lights.
"""

import math

import carla

RED = carla.TrafficLightState.Red


class LaneFollower:
    def __init__(self, vehicle: carla.Vehicle, look_ahead: float = 5) -> None:
        self.vehicle = vehicle
        self.look_ahead = look_ahead
        self.target = vehicle.get_world().get_map().get_waypoint(vehicle.get_location())
        self.goal = carla.Location()
        self.speed = 20 / 3.6

    def set_target_speed(self, kmh: float) -> None:
        self.speed = kmh / 3.6

    def set_destination(self, location: carla.Location) -> None:
        self.goal = location

    def done(self) -> bool:
        return bool(self.vehicle.get_location().distance(self.goal) < 1)

    def run_step(self) -> carla.VehicleControl:
        here = self.vehicle.get_transform()
        while here.location.distance(self.target.transform.location) < self.look_ahead:
            branches = self.target.next(1)
            if not branches:
                return carla.VehicleControl(brake=1)
            self.target = min(branches, key=self.miss)

        aim = here.inverse_transform(self.target.transform.location)
        red = self.vehicle.is_at_traffic_light() and self.vehicle.get_traffic_light_state() == RED
        pedal = -1 if red else 0.3 + 0.5 * (self.speed - self.vehicle.get_velocity().length())
        return carla.VehicleControl(throttle=pedal, brake=-pedal, steer=math.atan2(aim.y, aim.x))

    def miss(self, branch: carla.Waypoint) -> float:
        return float(branch.next_until_lane_end(5)[-1].transform.location.distance(self.goal))
