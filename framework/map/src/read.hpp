#pragma once

#include "element.hpp"
#include "records.hpp"

/// Reads XML into records. This is the only stage that mirrors OpenDRIVE's frame into CARLA's.
namespace roadtest {

MapRecords read_records(const Element& root);

/// Readers for the parts of a <road>. Each needs the road's length to have been read.
std::vector<Geometry> read_plan_view(const Element& road, double length);
std::vector<SectionRecord> read_sections(const Element& road, double length);
void read_signals(const Element& road, RoadRecord& record);
void read_objects(const Element& road, RoadRecord& record);

/// Reads the coefficients a, b, c and d of a cubic that starts at `s`, and multiplies them by `factor`.
Cubic read_cubic(const Element& element, double s, double factor = 1);

/// Reads a <speed> element. An absent element gives a record with no limit.
SpeedRecord read_speed(const Element& speed, double s);

/// Reads the placement attributes that signals, signal references and objects share.
SignalPlacement read_placement(const Element& element);

}  // namespace roadtest
