#pragma once

#include "element.hpp"
#include "records.hpp"

/// From XML to records. This is the only place where OpenDRIVE's frame is mirrored into CARLA's.
namespace roadtest {

MapRecords read_records(const Element& root);

/// The parts of a road, each of which needs the road's length.
std::vector<Geometry> read_plan_view(const Element& road, double length);
std::vector<SectionRecord> read_sections(const Element& road, double length);
void read_signals(const Element& road, RoadRecord& record);
void read_objects(const Element& road, RoadRecord& record);

/// The coefficients a, b, c and d, times `factor`.
Cubic read_cubic(const Element& element, double s, double factor = 1);

/// A <speed>, or its absence.
SpeedRecord read_speed(const Element& speed, double s);

/// The attributes that a signal, a reference to one and an object share.
SignalPlacement read_placement(const Element& element);

}  // namespace roadtest
