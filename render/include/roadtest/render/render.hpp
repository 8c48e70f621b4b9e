#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "roadtest/dsl/options.hpp"
#include "roadtest/dsl/selection.hpp"
#include "roadtest/runner/town_cache.hpp"

/// What a sensor saw in a scenario, a trace, a CARLA recording or a CSV log, as files.
namespace roadtest {

/// The options of `roadtest render`, whose names the errors use. Any of them may be left empty.
struct RenderOptions {
  LoadOptions scenario{};  ///< For a scenario only.
  Selection selection{};   ///< For a scenario only. Its first selected case is run.
  std::string map{};       ///< For a trace only: a path, a name or a generator in YAML.

  std::string actor{};  ///< A name or a role.
  /// The name of a sensor that an actor carries, a type such as `depth`, or a sensor in YAML.
  std::string sensor{};
  std::string view{};  ///< `chase` or `top`.

  std::optional<double> at{};
  std::optional<double> from{};
  std::optional<double> to{};
  std::optional<double> fps{};

  std::string weather{};  ///< A preset, or CARLA's fields in YAML.
  bool no_scenery = false;
  std::string colours{};  ///< `raw`, `palette`, `depth` or `log_depth`.

  std::function<void(const Diagnostic&)> on_warning{};
};

/// One sensor's readings, chosen and checked, and ready to be written.
class Rendering {
 public:
  using Content = std::function<void(std::ostream&)>;
  using FileWriter = std::function<void(const std::filesystem::path&, const Content&)>;

  /// Reads the trace, or runs the scenario. The name of `file` chooses the format: `.png`, `.apng`, `.ply` or
  /// `.csv`, with a number such as `%04d` for a sequence. `-` is CSV too. Throws InputError.
  Rendering(const std::filesystem::path& source, const std::filesystem::path& file, TownCache& towns,
            const RenderOptions& options = {});
  Rendering(Rendering&& other) noexcept;
  ~Rendering();

  std::span<const std::filesystem::path> files() const;
  /// Says which sensor and which times were chosen: `ego's rgb camera "front" at 2.00 s`.
  std::string description() const;

  /// Renders the readings one at a time, and writes each file atomically. Throws InputError.
  void write() const;
  /// The same, but `writer` is called for each of `files()`, and gives its content a stream.
  void write(const FileWriter& writer) const;

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace roadtest
