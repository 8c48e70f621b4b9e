#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "roadtest/model/expectation.hpp"

namespace roadtest {

Moment moment_of(const Frame& frame);
Moment moment_of(const Frame& frame, ActorId actor);

/// `passed` and `failed` clamp the margin to their own side of zero, and drop a margin that is not finite.
Verdict passed(std::string message, std::optional<double> margin = {});
Verdict failed(Moment moment, std::string message, std::optional<double> margin = {});

/// The failed Verdict of an expectation that the run could not test.
Verdict untested(const Frame& last, std::string message);
/// The passed Verdict of a rule that could have applied, but met no occasion in the run.
Verdict not_exercised(std::string message);

/// Throws InputError, naming `expectation`, if the Frames lack that channel.
void require(const OracleContext& context, bool TraceChannels::* channels, std::string_view expectation);
/// Throws InputError if the town has no map.
inline void require_map(const OracleContext& context) { context.town.map(); }

}  // namespace roadtest
