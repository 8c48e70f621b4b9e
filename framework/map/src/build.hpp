#pragma once

#include "map_data.hpp"
#include "records.hpp"

/// From records to a map. Each phase needs those above it.
namespace roadtest {

/// Takes each road's shape out of its record.
void build_roads(MapRecords& records, Source& source, MapData& map);
void sample_centre_lines(const MapRecords& records, Source& source, MapData& map);
void link_lanes(const MapRecords& records, Source& source, MapData& map);
void warn_of_gaps(const MapRecords& records, Source& source, const MapData& map);
void place_signals(const MapRecords& records, Source& source, MapData& map);
void place_objects(const MapRecords& records, Source& source, MapData& map);
void index_chords(MapData& map);
void choose_spawn_points(MapData& map);

}  // namespace roadtest
