#pragma once

#include "csv_rows.hpp"
#include "roadtest/trace/trace.hpp"

namespace roadtest::csv {

/// Two successive rows of one actor, between which the log has times that the actor lacks, or drops out.
struct RowGap {
  Row before;
  Row after;

  /// True if the rows show where the actor was in between: the gap is short, or the actor stayed in place.
  bool can_be_filled() const;
  /// The missing row at a time inside the gap.
  Row row_at(double time) const;
  LogGap unfilled(const std::string& actor) const;
};

}  // namespace roadtest::csv
