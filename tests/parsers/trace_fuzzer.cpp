// Any input, read as a trace, a CARLA recording or a CSV log, must be refused or give Frames that can be
// judged.

#include <cmath>

#include "roadtest/roadtest.hpp"
#include "support/files.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer calls it.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace roadtest;
  static const test::TempDir folder;
  static const std::shared_ptr<const Town> town = TownCache().find("town");
  try {
    const auto reader = open_trace(folder.write("input", {data, size}));
    reader->use_map(town->map());
    const OracleContext context{.town = *town, .channels = {}};
    const std::array expectations{expect(NoCollision{.actor = "all"}, context),
                                  expect(StaysOnRoad{.actor = "all"}, context),
                                  expect(ObeysLights{.actor = "all"}, context)};
    while (const Frame* frame = reader->next()) {
      if (!std::isfinite(frame->time)) std::abort();
      for (const auto& expectation : expectations) expectation->observe({*frame});
    }
  } catch (const InputError& error) {
    if (error.diagnostic().message.empty()) std::abort();
  }
  return 0;
}
