#pragma once

// The whole library. Only the headers that this file includes, directly or not, are installed.

// Maps and routes
#include "roadtest/base/encoding.hpp"
#include "roadtest/map/generators.hpp"
#include "roadtest/map/opendrive.hpp"
#include "roadtest/routing/route_planner.hpp"
#include "roadtest/sites/find_sites.hpp"

// The world, and what moves in it
#include "roadtest/agents/autopilot.hpp"
#include "roadtest/agents/basic_agent.hpp"
#include "roadtest/agents/behavior_agent.hpp"
#include "roadtest/agents/constant_velocity_agent.hpp"
#include "roadtest/agents/traffic.hpp"
#include "roadtest/geometry/units.hpp"
#include "roadtest/walkers/crowd.hpp"
#include "roadtest/world/world.hpp"

// Sensors
#include "roadtest/render/render.hpp"
#include "roadtest/sensors/camera.hpp"
#include "roadtest/sensors/point_cloud_file.hpp"
#include "roadtest/sensors/scene_composer.hpp"
#include "roadtest/sensors/sensor_rig.hpp"

// Oracles
#include "roadtest/oracles/collisions.hpp"
#include "roadtest/oracles/lane_keeping.hpp"
#include "roadtest/oracles/logic.hpp"
#include "roadtest/oracles/progress.hpp"
#include "roadtest/oracles/routes.hpp"
#include "roadtest/oracles/traffic_rules.hpp"
#include "roadtest/oracles/walkers.hpp"

// Scenarios and their results
#include "roadtest/base/log_text.hpp"
#include "roadtest/dsl/audit.hpp"
#include "roadtest/dsl/check_trace.hpp"
#include "roadtest/dsl/cluster.hpp"
#include "roadtest/dsl/load.hpp"
#include "roadtest/dsl/sites.hpp"
#include "roadtest/fuzz/findings.hpp"
#include "roadtest/fuzz/scenario_fuzzer.hpp"
#include "roadtest/fuzz/suite_fuzzer.hpp"
#include "roadtest/report/audit_report.hpp"
#include "roadtest/report/compare_report.hpp"
#include "roadtest/report/csv.hpp"
#include "roadtest/report/explain.hpp"
#include "roadtest/report/json.hpp"
#include "roadtest/report/junit.hpp"
#include "roadtest/report/totals.hpp"
#include "roadtest/report/trace_recorder.hpp"
#include "roadtest/runner/actor_manager.hpp"
#include "roadtest/runner/evaluator.hpp"
#include "roadtest/runner/run.hpp"
#include "roadtest/runner/suite.hpp"
#include "roadtest/trace/trace.hpp"

// Driving benchmarks
#include "roadtest/suites/corl.hpp"
#include "roadtest/suites/leaderboard.hpp"
#include "roadtest/suites/merge.hpp"
