#pragma once

#include <functional>
#include <string>

namespace roadtest::maps {

/// Which parts of a map the shrinker may remove.
enum class ShrinkLevel {
  roads,  ///< Only whole roads and junctions, so that the remaining roads still meet.
  any,    ///< Any element or attribute; numbers may also be rounded.
};

/// The smallest reduction of `xml` found, within a fixed work limit, for which `fails` still returns true.
std::string shrink_xml(const std::string& xml, ShrinkLevel level,
                       const std::function<bool(const std::string&)>& fails);

}  // namespace roadtest::maps
