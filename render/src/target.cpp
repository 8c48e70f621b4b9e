#include "target.hpp"

#include <utility>

#include <fmt/core.h>

#include "roadtest/base/text.hpp"
#include "roadtest/render/readings_csv.hpp"

namespace roadtest::render {
namespace {

constexpr std::size_t max_sequence_files = 100'000;
constexpr std::size_t max_animation_frames = 1000;
constexpr double max_animation_pixels = 300e6;

std::string extension_of(const std::filesystem::path& file) { return lower_case(file.extension().string()); }

Format format_of(const std::filesystem::path& file) {
  const std::string extension = extension_of(file);
  if (extension == ".png" || extension == ".apng") return Format::png;
  if (extension == ".ply") return Format::ply;
  if (extension == ".csv" || file == "-") return Format::csv;
  throw InputError({.file = file},
                   "the name must end in .png, .apng (an animation), .ply or .csv, which chooses the format");
}

void check_times(const RenderOptions& options) {
  if (options.at && (options.from || options.to || options.fps))
    throw InputError({.file = "--at"}, "give one time, or a span with --from, --to and --fps, but not both");
  if (options.from && options.to && *options.to < *options.from)
    throw InputError({.file = "--to"},
                     fmt::format("{} s is before --from, {} s", *options.to, *options.from));
  if (options.fps && !(*options.fps > 0 && *options.fps <= 1000))
    throw InputError({.file = "--fps"},
                     fmt::format("expected above 0 and at most 1000, but found {}", *options.fps));
}

}  // namespace

Target::Target(std::filesystem::path file, const RenderOptions& options)
    : file_(std::move(file)), format_(format_of(file_)) {
  check_times(options);
  find_number();
  const bool has_span = options.from || options.to || options.fps;
  if (number_length_ > 0) {
    layout_ = Layout::sequence;
  } else if (format_ == Format::csv) {
    layout_ = Layout::table;
  } else if (format_ == Format::png && (has_span || extension_of(file_) == ".apng")) {
    layout_ = Layout::animation;
  } else if (has_span) {
    throw InputError({.file = file_},
                     "a .ply file holds one reading: give --at, or put a number in the name, "
                     "as in cloud_%04d.ply");
  }
}

/// Takes `%d`, `%4d`, `%04d` and `%.4d`. As in ffmpeg, the padding is always zeros.
void Target::find_number() {
  const std::string name = file_.filename();
  for (std::size_t start = name.find('%'); start != std::string::npos; start = name.find('%', start + 1)) {
    std::size_t end = start + 1;
    if (name[end] == '0' || name[end] == '.') ++end;
    const int digits = name[end] >= '1' && name[end] <= '9' ? name[end++] - '0' : 1;
    if (name[end] != 'd') continue;
    if (number_length_ > 0)
      throw InputError({.file = file_}, "the name may hold only one number such as %04d");
    number_start_ = start;
    number_length_ = end + 1 - start;
    digits_ = digits;
  }
}

std::filesystem::path Target::file(std::size_t number) const {
  if (layout_ != Layout::sequence) return file_;
  std::string name = file_.filename();
  return file_.parent_path() /
         name.replace(number_start_, number_length_, fmt::format("{:0{}}", number, digits_));
}

bool Target::can_hold(const SensorOptions& sensor) const {
  if (format_ == Format::png) return std::holds_alternative<CameraOptions>(sensor);
  if (format_ == Format::csv) return !readings_csv_header(sensor).empty();
  return std::holds_alternative<LidarOptions>(sensor) || std::holds_alternative<RadarOptions>(sensor);
}

void Target::require_to_hold(const SensorOptions& sensor) const {
  if (can_hold(sensor)) return;
  const char* extension = ".csv";
  if (std::holds_alternative<CameraOptions>(sensor)) extension = ".png";
  if (std::holds_alternative<LidarOptions>(sensor)) extension = ".ply";
  if (std::holds_alternative<RadarOptions>(sensor)) extension = ".ply or .csv";
  throw InputError({.file = file_}, fmt::format("a sensor of type {} needs a name that ends in {}",
                                                type_name(sensor), extension));
}

void Target::require_room(std::size_t readings, const SensorOptions& sensor) const {
  const auto refuse = [&](const std::string& excess) {
    throw InputError({.file = file_}, excess + "; shorten the span with --from and --to, or lower --fps");
  };
  if (layout_ == Layout::sequence && readings > max_sequence_files)
    refuse(fmt::format("{} files are too many: the limit is {}", readings, max_sequence_files));
  if (layout_ != Layout::animation) return;
  if (readings > max_animation_frames)
    refuse(fmt::format("{} frames are too many: an animation's limit is {}", readings, max_animation_frames));
  const auto& camera = std::get<CameraOptions>(sensor);
  if (static_cast<double>(readings) * camera.width * camera.height > max_animation_pixels) {
    refuse(fmt::format("{} frames of {} x {} are too many: an animation's limit is {:g} million pixels",
                       readings, camera.width, camera.height, max_animation_pixels / 1e6));
  }
}

}  // namespace roadtest::render
