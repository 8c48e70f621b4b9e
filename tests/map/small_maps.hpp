#pragma once

#include <string>

#include "roadtest/map/opendrive.hpp"

/// Builds OpenDRIVE text for tests, with defaults for everything that a test omits.
namespace roadtest::test {

inline std::string lane_xml(int id, const std::string& inside = R"(<width a="3.5"/>)",
                            const std::string& type = "driving") {
  return "<lane id=\"" + std::to_string(id) + "\" type=\"" + type + "\">" + inside + "</lane>";
}

inline std::string section_xml(const std::string& left, const std::string& right,
                               const std::string& s = "0") {
  return "<laneSection s=\"" + s + "\"><left>" + left + "</left><right>" + right + "</right></laneSection>";
}

/// By default a straight two-way road, 100 m along x.
struct RoadXml {
  std::string attributes = R"(id="1" length="100")";
  std::string start = R"(x="0" y="0" hdg="0" length="100")";
  std::string shape = "<line/>";
  std::string lanes = section_xml(lane_xml(1), lane_xml(-1));
  std::string more;

  std::string text() const {
    return "<road " + attributes + ">\n<planView><geometry s=\"0\" " + start + ">" + shape +
           "</geometry></planView>\n<lanes>" + lanes + "</lanes>\n" + more + "</road>\n";
  }
};

inline std::string map_xml(const std::string& inside) { return "<OpenDRIVE>\n" + inside + "</OpenDRIVE>\n"; }

inline Map map_of(const RoadXml& road, const std::string& more = "") {
  return parse_opendrive(map_xml(road.text() + more));
}

/// The message of the InputError that `work` throws.
template <class Work>
std::string error_message(const Work& work) {
  try {
    work();
  } catch (const InputError& error) {
    return error.what();
  }
  return "nothing was refused";
}

inline bool mentions(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

}  // namespace roadtest::test
