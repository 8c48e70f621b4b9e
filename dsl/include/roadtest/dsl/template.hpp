#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "roadtest/dsl/options.hpp"
#include "roadtest/runner/case.hpp"
#include "roadtest/runner/town_cache.hpp"

namespace roadtest {

namespace dsl {
struct ScenarioDocument;
}

/// A parameter's range, in the unit that its bounds were written in.
struct ParameterRange {
  double min = 0;
  double max = 0;
  double initial = 0;  ///< Its `default`.
  double step = 0;     ///< Values are whole steps from `min`; 0 allows any.
  std::string unit;    ///< Such as `km/h`; empty for a bare number.
};

/// A parameter that can have more than one value.
struct FreeParameter {
  std::string name;
  std::vector<std::string> choices;  ///< In YAML; empty for a range.
  std::optional<ParameterRange> range;
};

/// What can be varied in a scenario, or left out of it.
struct SearchSpace {
  std::vector<FreeParameter> parameters;  ///< In order of name.
  std::vector<std::string> actors;
  std::size_t events = 0;
  bool seed_is_parameter = false;
};

/// One point of that space. A parameter that it does not set has its default, or its first value.
struct Variation {
  std::map<std::string, std::string> set{};  ///< In YAML: `12.5 km/h`.
  std::optional<std::uint64_t> seed{};
  std::optional<double> duration{};
  std::optional<std::size_t> traffic_vehicles{};
  std::optional<std::size_t> traffic_walkers{};
  std::vector<std::string> without_actors{};
  std::vector<std::size_t> without_events{};  ///< Positions, from 0.

  bool operator==(const Variation&) const = default;
};

/// A scenario before its parameters have values. Any number of threads may share it.
class ScenarioTemplate {
 public:
  explicit ScenarioTemplate(std::shared_ptr<const dsl::ScenarioDocument> document)
      : document_(std::move(document)) {}

  const std::string& name() const;
  /// Throws InputError for a scenario that is refused as it stands.
  SearchSpace space() const;
  /// Its `build` throws InputError for a variation that leaves no valid scenario.
  Case vary(const Variation& variation) const;
  /// A scenario file for that case, to be saved as `file`, which runs from any folder. For a scenario that
  /// holds Lua or names a program, it `extends` the original.
  std::string to_yaml(const Variation& variation, const std::filesystem::path& file) const;

 private:
  std::shared_ptr<const dsl::ScenarioDocument> document_;
};

/// One for each scenario in the file. The TownCache must outlive them. Throws InputError.
std::vector<ScenarioTemplate> load_templates(const std::filesystem::path& file, TownCache& towns,
                                             const LoadOptions& options = {});

}  // namespace roadtest
