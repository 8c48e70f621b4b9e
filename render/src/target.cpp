#include "target.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

#include <fmt/core.h>

#include "roadtest/base/text.hpp"
#include "roadtest/render/readings_csv.hpp"

namespace roadtest::render {
namespace {

constexpr std::size_t max_sequence_files = 100'000;
constexpr int max_number_width = 32;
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
  parse_name();
  const bool has_span = options.from || options.to || options.fps;
  if (digits_ > 0) {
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

/// Takes `%d`, `%4d`, `%04d`, `%.4d` and `%%`. As in ffmpeg, the padding is always zeros. Any other `%`
/// stands for itself.
void Target::parse_name() {
  const auto refuse = [&](const std::string& message) { throw InputError({.file = file_}, message); };
  const std::string name = file_.filename();
  for (std::size_t at = 0; at < name.size(); ++at) {
    const std::size_t start = at + (name[at + 1] == '.' ? 2 : 1);
    const std::size_t end = name.find_first_not_of("0123456789", start);
    if (name[at] != '%' || end == std::string::npos || name[end] != 'd') {
      (digits_ > 0 ? suffix_ : prefix_) += name[at];
      if (name[at] == '%' && name[at + 1] == '%') ++at;
      continue;
    }
    if (digits_ > 0) refuse("the name may hold only one number such as %04d");
    if (end == start && std::isalpha(static_cast<unsigned char>(name[end + 1])) != 0)
      refuse("\"%d\" before a letter is unclear: write %% for a percent sign, or %01d for a number");
    const double width = end == start ? 1 : parse_number(name.substr(start, end - start)).value_or(infinity);
    if (width > max_number_width)
      refuse(fmt::format("a number may have at most {} digits", max_number_width));
    digits_ = std::max(1, static_cast<int>(width));
    at = end;
  }
}

std::filesystem::path Target::file(std::size_t number) const {
  const std::string name =
      digits_ > 0 ? fmt::format("{}{:0{}}{}", prefix_, number, digits_, suffix_) : prefix_;
  return std::filesystem::path(file_).replace_filename(name);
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
