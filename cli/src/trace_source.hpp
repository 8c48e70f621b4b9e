#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "common_arguments.hpp"
#include "roadtest/trace/trace.hpp"

namespace roadtest::cli {

/// The town of a trace. Where none was found, it says why to whatever needs one.
class TraceTown final : public TownView {
 public:
  explicit TraceTown(std::shared_ptr<const Town> town) : TownView(*town), town_(std::move(town)) {}
  explicit TraceTown(std::string why_not) : why_not_(std::move(why_not)) {}

  bool found() const { return town_ != nullptr; }
  const std::string& why_not() const { return why_not_; }
  /// Throws InputError unless it was found.
  const Town& town() const;

  const Map& map() const override { return town().map(); }
  const RouteGraph& route_graph(double resolution) const override { return town().route_graph(resolution); }
  const NavMesh& mesh() const override { return town().mesh(); }

 private:
  std::shared_ptr<const Town> town_;
  std::string why_not_;
};

/// `--map` and `--map-path`.
class TraceMapArguments {
 public:
  Arguments arguments();
  MapArguments& maps() { return maps_; }
  bool is_given() const { return !map_.empty(); }

  /// Ties the reader to the map of `--map`, else to the one that its file names, else to that of `otherwise`,
  /// if any can be found. The result must outlive the reading.
  TraceTown attach(TraceReader& reader, const Console& console,
                   const std::function<std::shared_ptr<const Town>()>& otherwise = {});

 private:
  TraceTown find(const std::string& named, const std::function<std::shared_ptr<const Town>()>& otherwise);

  std::string map_;
  MapArguments maps_;
};

void print_warnings(std::span<const Diagnostic> warnings, const Console& console);

}  // namespace roadtest::cli
