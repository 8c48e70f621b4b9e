#pragma once

#include <cstddef>
#include <functional>

namespace roadtest {

/// Calls `work` for each index below `count`, on `jobs` threads (0: one for each core), and then `deliver`
/// for that index. Calls to `deliver` are serial and in index order, whatever the number of threads. An
/// exception from either function stops the remaining work, and is rethrown here.
void parallel_in_order(std::size_t count, unsigned jobs, const std::function<void(std::size_t)>& work,
                       const std::function<void(std::size_t)>& deliver = {});

}  // namespace roadtest
