#include "roadtest/render/render.hpp"

#include <algorithm>
#include <array>
#include <ostream>
#include <utility>

#include <fmt/core.h>

#include "animated_png.hpp"
#include "roadtest/base/files.hpp"
#include "roadtest/base/overloaded.hpp"
#include "roadtest/base/overwrite.hpp"
#include "roadtest/base/text.hpp"
#include "roadtest/dsl/parse_sensor.hpp"
#include "roadtest/render/readings_csv.hpp"
#include "roadtest/sensors/point_cloud_file.hpp"
#include "schedule.hpp"
#include "sensor_player.hpp"

namespace roadtest {
namespace render {
namespace {

ColorConverter converter_called(const std::string& name) {
  if (name.empty()) return ColorConverter::raw;
  const std::array<std::string, 4> names{"raw", "depth", "log_depth", "palette"};
  const auto found = std::ranges::find(names, name);
  if (found == names.end())
    throw InputError({.file = "--colours"},
                     fmt::format("unknown colours \"{}\"{}", name, suggestion(name, names)));
  return id_at<ColorConverter>(found - names.begin());
}

void require_to_suit(ColorConverter converter, const SensorOptions& sensor) {
  if (converter == ColorConverter::raw) return;
  const std::string_view type = type_name(sensor);
  const bool is_palette = converter == ColorConverter::city_scapes_palette;
  if (is_palette ? type == "semantic" || type == "instance" : type == "depth") return;
  throw InputError(
      {.file = "--colours"},
      fmt::format(
          "these colours are for {} camera, but the sensor's type is {}; choose another with --sensor",
          is_palette ? "a semantic or an instance" : "a depth", type));
}

/// The events that override the source's on each Frame.
std::vector<Event> overrides_of(const RenderOptions& options, TownCache& towns) {
  std::vector<Event> events;
  if (!options.weather.empty())
    events.push_back({.what = parse_weather("--weather", options.weather, towns)});
  if (options.no_scenery) events.push_back({.what = ScenerySet{false}});
  return events;
}

void warn_of_idle_options(const RenderOptions& options, std::string_view type) {
  const auto warn = [&](const char* option) {
    if (options.on_warning)
      options.on_warning({{.file = option}, fmt::format("this has no effect on a sensor of type {}", type)});
  };
  if (!options.weather.empty() && type != "rgb") warn("--weather");
  if (options.no_scenery && (type == "gnss" || type == "imu")) warn("--no-scenery");
}

/// Renders a schedule's readings in turn.
class ReadingStream {
 public:
  ReadingStream(const Source& source, const ChosenSensor& chosen, const Schedule& schedule,
                std::span<const Event> overrides)
      : reader_(source.open()),
        player_(*source.town, chosen.actor, chosen.sensor, chosen.is_carried),
        schedule_(schedule),
        overrides_(overrides) {}

  /// Call it once for each reading of the schedule. Null if an obstacle sensor touched nothing.
  const Reading* next() {
    for (;;) {
      const Frame* frame = reader_->next();
      const bool is_due = frame != nullptr && player_.observe(*frame);
      const bool is_chosen = schedule_.is_chosen.at(position_++);
      if (frame == nullptr || (is_chosen && !is_due))
        throw InputError("the file changed while it was being read");
      appearance_.observe(*frame);
      if (!is_chosen) continue;
      for (const Event& event : overrides_) appearance_.apply(event);
      return player_.read(*frame, appearance_);
    }
  }

 private:
  std::unique_ptr<TraceReader> reader_;
  SensorPlayer player_;
  AppearanceState appearance_;
  const Schedule& schedule_;
  std::span<const Event> overrides_;
  std::size_t position_ = 0;
};

}  // namespace
}  // namespace render

struct Rendering::State {
  std::filesystem::path source_file;
  render::Target target;
  ColorConverter converter;
  std::vector<Event> overrides;
  std::function<void(const Diagnostic&)> on_warning;
  render::Source source{};
  render::ChosenSensor chosen{};
  render::Schedule schedule{};
  std::vector<std::filesystem::path> files{};

  void prepare(TownCache& towns, const RenderOptions& options) {
    const render::SensorChoice choice(options, target, towns);
    const auto choose = [&](const render::Source& from) {
      chosen = choice.in(from);
      render::require_to_suit(converter, chosen.sensor.spec.options);
    };
    source = render::load_source(source_file, towns, options, choose);
    if (options.on_warning && !source.summary.agent_failure.empty())
      options.on_warning({{.file = source_file}, source.summary.agent_failure});
    choose(source);
    schedule = render::make_schedule(source, chosen, options, target.layout());
    target.require_room(schedule.count, chosen.sensor.spec.options);
    render::warn_of_idle_options(options, type_name(chosen.sensor.spec.options));

    const std::string input = file_identity(source_file);
    for (std::size_t i = 0; i < (target.layout() == render::Layout::sequence ? schedule.count : 1); ++i) {
      if (file_identity(files.emplace_back(target.file(i))) == input)
        throw InputError({.file = files.back()}, "the output would overwrite the source; name another");
    }
  }

  Image picture_of(const Reading& reading) const {
    Image image = std::get<Image>(reading.data);
    convert(image, converter);
    return image;
  }

  /// Writes the stream's next `count` readings as one file. Returns false for a table with no rows.
  bool write(std::ostream& out, render::ReadingStream& readings, std::size_t count) const {
    bool has_data = target.format() != render::Format::csv;
    if (target.format() == render::Format::csv) {
      out << readings_csv_header(chosen.sensor.spec.options);
      for (std::size_t i = 0; i < count && out; ++i) {
        const Reading* reading = readings.next();
        const std::string rows = reading != nullptr ? readings_csv_rows(*reading) : "";
        has_data = has_data || !rows.empty();
        out << rows;
      }
    } else if (target.layout() == render::Layout::animation) {
      render::AnimatedPng animation(out, count);
      for (std::size_t i = 0; i < count; ++i) {
        const Reading& reading = *readings.next();
        animation.add(picture_of(reading), reading.time);
      }
      animation.finish();
    } else if (target.format() == render::Format::png) {
      out << encode_png(picture_of(*readings.next()));
    } else {
      const auto write_points = [&](const auto& data) {
        if constexpr (requires { encode_ply(data); }) out << encode_ply(data);
      };
      std::visit(write_points, readings.next()->data);
    }
    return has_data;
  }

  void warn(const std::filesystem::path& file, const char* message) const {
    if (on_warning) on_warning({{.file = file}, message});
  }

  /// A tool that reads the sequence would take an older, longer one's last files for a part of it.
  void warn_of_older_files() const {
    if (target.layout() != render::Layout::sequence) return;
    const std::filesystem::path next = target.file(files.size());
    if (std::error_code error; std::filesystem::exists(next, error))
      warn(next, "this file and any after it were there before, and are not a part of the new sequence");
  }
};

Rendering::Rendering(const std::filesystem::path& source, const std::filesystem::path& file, TownCache& towns,
                     const RenderOptions& options)
    : state_(std::make_unique<State>(State{source, render::Target(file, options),
                                           render::converter_called(options.colours),
                                           render::overrides_of(options, towns), options.on_warning})) {
  with_source_location({.file = source}, [&] { state_->prepare(towns, options); });
}

Rendering::Rendering(Rendering&& other) noexcept = default;
Rendering::~Rendering() = default;

std::span<const std::filesystem::path> Rendering::files() const { return state_->files; }

std::string Rendering::description() const {
  const auto& [actor, sensor, is_carried, attachment] = state_->chosen;
  const render::Schedule& schedule = state_->schedule;
  const std::string& who = state_->source.summary.actors[index_of(actor)].info.name;
  const std::string_view type = type_name(sensor.spec.options);
  const bool is_obstacle = std::holds_alternative<ObstacleOptions>(sensor.spec.options);
  std::string_view noun = is_obstacle ? " sensor" : "";
  if (std::holds_alternative<CameraOptions>(sensor.spec.options)) noun = " camera";
  std::string text = is_carried ? fmt::format("the {}{} \"{}\" of {}", type, noun, sensor.spec.name, who)
                                : fmt::format("an added {}{} on {}", type, noun, who);
  // An obstacle sensor has a reading only if its sweep touches something.
  const char* unit = is_obstacle ? "sweeps" : "readings";
  text += schedule.count == 1 ? fmt::format(" at {:.2f} s", schedule.first)
                              : fmt::format(", {} {} from {:.2f} s to {:.2f} s", schedule.count, unit,
                                            schedule.first, schedule.last);
  if (!schedule.reason.empty()) text += fmt::format(" ({})", schedule.reason);
  if (!state_->source.choice.empty()) text += ", in " + state_->source.choice;
  return text;
}

void Rendering::write() const {
  write([](const std::filesystem::path& path, const Content& content) {
    OutputFile file(path);
    content(file.stream());
    file.commit();
  });
}

void Rendering::write(const FileWriter& writer) const {
  const State& state = *state_;
  with_source_location({.file = state.source_file}, [&] {
    render::ReadingStream readings(state.source, state.chosen, state.schedule, state.overrides);
    const std::size_t readings_per_file = state.schedule.count / state.files.size();
    bool has_data = false;
    for (const std::filesystem::path& file : state.files)
      writer(file, [&](std::ostream& out) {
        has_data = state.write(out, readings, readings_per_file) || has_data;
      });
    if (!has_data) state.warn(state.files.front(), "the sensor detected nothing, so there are no rows");
    state.warn_of_older_files();
  });
}

}  // namespace roadtest
