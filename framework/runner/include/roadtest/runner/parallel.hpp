#pragma once

#include <cstddef>
#include <functional>

namespace roadtest {

/// Calls `work` for each index below `count`, on `jobs` threads (0: one for each core), and then `deliver`
/// for that index. Deliveries come one at a time and in order, so the job count cannot show in them.
/// An exception from either stops the rest, and is thrown again here.
void parallel_in_order(std::size_t count, unsigned jobs, const std::function<void(std::size_t)>& work,
                       const std::function<void(std::size_t)>& deliver = {});

}  // namespace roadtest
