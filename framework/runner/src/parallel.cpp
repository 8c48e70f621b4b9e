#include "roadtest/runner/parallel.hpp"

#include <algorithm>

#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

namespace roadtest {

void parallel_in_order(std::size_t count, unsigned jobs, const std::function<void(std::size_t)>& work,
                       const std::function<void(std::size_t)>& deliver) {
  const auto cores = static_cast<unsigned>(tbb::info::default_concurrency());
  const std::size_t threads = std::min<std::size_t>(jobs == 0 ? cores : jobs, count);
  if (threads <= 1) {
    const auto in_turn = [&] {
      for (std::size_t index = 0; index < count; ++index) {
        work(index);
        if (deliver) deliver(index);
      }
    };
    // The work may start tasks of its own, as sensors do, and `jobs` limits those too.
    if (jobs == 0 || jobs >= cores) return in_turn();
    return tbb::task_arena(static_cast<int>(jobs)).execute(in_turn);
  }

  std::size_t next = 0;
  const auto source = [&](tbb::flow_control& flow) {
    if (next == count) flow.stop();
    return next++;
  };
  const auto middle = [&](std::size_t index) {
    work(index);
    return index;
  };
  const auto sink = [&](std::size_t index) {
    if (deliver) deliver(index);
  };
  // The pipeline is deep enough to keep the other threads busy while one slow item holds up the deliveries.
  constexpr std::size_t in_flight = 4096;
  // Outside agents wait for their programs, so more jobs than cores can be worth having.
  const tbb::global_control allowed(tbb::global_control::max_allowed_parallelism, threads);
  tbb::task_arena(static_cast<int>(threads)).execute([&] {
    using Mode = tbb::filter_mode;
    tbb::parallel_pipeline(in_flight, tbb::make_filter<void, std::size_t>(Mode::serial_in_order, source) &
                                          tbb::make_filter<std::size_t, std::size_t>(Mode::parallel, middle) &
                                          tbb::make_filter<std::size_t, void>(Mode::serial_in_order, sink));
  });
}

}  // namespace roadtest
