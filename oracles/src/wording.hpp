#pragma once

#include <string>
#include <string_view>

#include "roadtest/base/text.hpp"
#include "roadtest/model/frame.hpp"

/// Formatting for verdicts' messages.
namespace roadtest {

std::string metres(double length);    ///< `0.42 m`
std::string seconds(double time);     ///< `6.35 s`
std::string kmh(double speed);        ///< `30.0 km/h`, from m/s.
std::string percent(double share);    ///< `30 %`, from 0.3.
std::string coordinates(Vec2 point);  ///< `(250.0, 1.8)`

std::string_view noun(ActorKind kind);

/// The actor as the subject of a sentence: `ego`, or `vehicle 174` where its name is a number.
std::string subject_name(const Frame& frame, ActorId actor);

/// The actor as the object of a sentence: `walker "kid"`.
std::string kind_and_name(const Frame& frame, ActorId actor);

}  // namespace roadtest
