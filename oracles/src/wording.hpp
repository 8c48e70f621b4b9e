#pragma once

#include <string>
#include <string_view>

#include "roadtest/base/text.hpp"
#include "roadtest/model/frame.hpp"

/// How verdicts put things into words.
namespace roadtest {

std::string metres(double length);    ///< `0.42 m`
std::string seconds(double time);     ///< `6.35 s`
std::string kmh(double speed);        ///< `30.0 km/h`, from m/s.
std::string percent(double share);    ///< `30 %`, from 0.3.
std::string coordinates(Vec2 point);  ///< `(250.0, 1.8)`

std::string_view noun(ActorKind kind);

/// The actor as the subject of a sentence: `ego`, or `vehicle 174` where its name is a number.
std::string called(const Frame& frame, ActorId actor);

/// The actor as an object: `walker "kid"`.
std::string introduced(const Frame& frame, ActorId actor);

}  // namespace roadtest
