#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "roadtest/render/render.hpp"
#include "roadtest/trace/trace.hpp"
#include "source_summary.hpp"

namespace roadtest::render {

/// The Frames to render, which can be read any number of times. A scenario is run only once, as its agent may
/// be slow or not deterministic.
struct Source {
  std::shared_ptr<const Town> town;
  std::uint64_t seed = 1;
  std::string choice{};  ///< Names the case that was run, if there were several.
  SourceSummary summary{};
  std::function<std::unique_ptr<TraceReader>()> open{};
};

/// Runs a scenario, or reads a trace. If a scenario's actors are all known after its first tick, `check` gets
/// the Source then, so that it can throw before a long run. Throws InputError.
Source load_source(const std::filesystem::path& file, TownCache& towns, const RenderOptions& options,
                   const std::function<void(const Source&)>& check);

/// Throws InputError if one of the options' times is not between `start` and `end`.
void require_times_within(const RenderOptions& options, double start, double end);

}  // namespace roadtest::render
