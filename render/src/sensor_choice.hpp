#pragma once

#include <optional>
#include <string>

#include "source.hpp"
#include "target.hpp"

namespace roadtest::render {

struct ChosenSensor {
  ActorId actor{};
  SensorAttached sensor;
  bool is_carried = false;  ///< True if the Frames' events attach it. Otherwise it is there from the start.
  Attachment attachment{};  ///< Its first. It starts no earlier than the actor is present.
};

/// What `--actor`, `--sensor` and `--view` ask for, with the defaults that suit the output.
class SensorChoice {
 public:
  /// Throws InputError for what is wrong with any source.
  SensorChoice(const RenderOptions& options, Target target, TownCache& towns);

  /// Throws InputError if the source has no such actor or sensor, or the sensor does not fit the output.
  ChosenSensor in(const Source& source) const;

 private:
  const CarriedSensor* carried_by(const ActorHistory& actor, bool by_name) const;
  std::optional<ChosenSensor> find_carried(const SourceSummary& summary,
                                           std::span<const ActorId> actors) const;
  SensorSpec new_sensor(const ActorInfo& actor, const SourceSummary& summary,
                        std::span<const ActorId> actors) const;

  std::string actor_;
  std::string word_;  ///< A sensor's name or type.
  std::string yaml_;
  std::string view_;
  Target target_;
  TownCache& towns_;
};

}  // namespace roadtest::render
