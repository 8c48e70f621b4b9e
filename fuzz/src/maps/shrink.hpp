#pragma once

#include <functional>
#include <string>

namespace roadtest::maps {

/// What a shrinker may take from a map.
enum class Grain {
  roads,  ///< Only whole roads and junctions, so that those which stay still meet.
  any,    ///< Any element or attribute, and a number's digits.
};

/// The least XML that was found for which `fails` still holds. It does a bounded amount of work.
std::string shrink_xml(const std::string& xml, Grain grain,
                       const std::function<bool(const std::string&)>& fails);

}  // namespace roadtest::maps
