#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "roadtest/model/expectation.hpp"

namespace roadtest {

Moment moment_of(const Frame& frame);
Moment moment_of(const Frame& frame, ActorId actor);

/// These two keep the margin on its own side of zero, and drop one that is not finite.
Verdict passed(std::string message, std::optional<double> margin = {});
Verdict failed(Moment moment, std::string message, std::optional<double> margin = {});

/// The failure of an expectation that the run never put to the test.
Verdict untested(const Frame& last, std::string message);

/// Throws InputError unless the context has that channel: `require(context, &TraceChannels::lights,
/// "stops")`.
void require(const OracleContext& context, bool TraceChannels::* channels, std::string_view expectation);

}  // namespace roadtest
