#include "html/pictures.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "html/json.hpp"

namespace roadtest::html {
namespace {

constexpr double picture_bytes_per_page = 7e6;
constexpr double pictures_per_page = 600;
constexpr double rendered_pixels_per_page = 150e6;
constexpr double share_for_whole_cases = 0.6;

/// A picture at the failure gets three times the bytes of an earlier one.
constexpr std::size_t large_picture_bytes = 270'000;
constexpr std::size_t small_picture_bytes = 90'000;

std::string base64(std::string_view bytes) {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (std::size_t start = 0; start < bytes.size(); start += 3) {
    const std::string_view group = bytes.substr(start, 3);
    std::uint32_t bits = 0;
    for (std::size_t i = 0; i < 3; ++i)
      bits = bits << 8 | (i < group.size() ? static_cast<std::uint8_t>(group[i]) : 0U);
    for (std::size_t i = 0; i < 4; ++i) text += i <= group.size() ? digits[bits >> (18 - 6 * i) & 63] : '=';
  }
  return text;
}

/// The mean of the square of `side` pixels whose corner is at `left` and `top`, as far as the image goes.
Pixel mean_of_square(const Image& image, int left, int top, int side) {
  std::array<int, 3> sum{};
  int count = 0;
  for (int y = top; y < std::min(top + side, image.height); ++y) {
    for (int x = left; x < std::min(left + side, image.width); ++x, ++count) {
      const Pixel pixel = image.at(x, y);
      sum = {sum[0] + pixel.b, sum[1] + pixel.g, sum[2] + pixel.r};
    }
  }
  const auto mean = [&](int total) {
    return static_cast<std::uint8_t>((total + count / 2) / std::max(count, 1));
  };
  return {mean(sum[0]), mean(sum[1]), mean(sum[2])};
}

Image reduced(const Image& image, int factor) {
  Image small{(image.width + factor - 1) / factor, (image.height + factor - 1) / factor};
  for (int y = 0; y < small.height; ++y) {
    for (int x = 0; x < small.width; ++x)
      small.pixels.push_back(mean_of_square(image, x * factor, y * factor, factor));
  }
  return small;
}

/// The picture's PNG in base 64, reduced by a whole factor if it would take more than `bytes`.
Json encode_picture(const CameraShot& shot, Image image, std::size_t bytes) {
  const CameraKind kind = shot.options().kind;
  if (kind == CameraKind::depth) convert(image, ColorConverter::logarithmic_depth);
  if (kind == CameraKind::semantic || kind == CameraKind::instance)
    convert(image, ColorConverter::city_scapes_palette);

  // Encoding is slow, so a size that is unlikely to fit is not tried.
  const std::size_t most_pixels = kind == CameraKind::rgb ? bytes : 6 * bytes;
  int factor = 1;
  while (image.pixels.size() / factor / factor > most_pixels) ++factor;
  std::string png = base64(encode_png(reduced(image, factor)));
  while (png.size() > bytes) png = base64(encode_png(reduced(image, factor += (factor + 1) / 2)));
  return {{"actor", shot.frame.info(shot.actor).name},
          {"sensor", shot.camera.spec.name},
          {"type", type_name(shot.camera.spec.options)},
          {"time", shot.frame.time},
          {"earlier", shot.is_earlier},
          {"width", image.width},
          {"height", image.height},
          {"reduction", factor},
          {"png", std::move(png)}};
}

struct RunShot {
  const ReplayData* run = nullptr;
  const CameraShot* shot = nullptr;
};

}  // namespace

double Pictures::spent() const {
  return std::max({static_cast<double>(bytes_) / picture_bytes_per_page,
                   static_cast<double>(count_) / pictures_per_page,
                   rendered_pixels_ / rendered_pixels_per_page});
}

std::optional<std::string> Pictures::encode(const TownView* town, std::span<const ReplayData> runs,
                                            std::size_t bytes) {
  std::vector<RunShot> shots;
  std::size_t cameras_left_out = 0;
  std::string problem;
  for (const ReplayData& run : runs) {
    for (const CameraShot& shot : run.cameras.shots) shots.push_back({&run, &shot});
    cameras_left_out += run.cameras.cameras_left_out;
    if (problem.empty()) problem = run.cameras.problem;
  }
  if (shots.empty() && problem.empty()) return std::nullopt;

  const std::size_t wanted = shots.size();
  const bool is_whole = spent() < share_for_whole_cases;
  if (!is_whole) {
    std::erase_if(shots, [](const RunShot& one) { return one.shot->is_earlier; });
    shots.resize(std::min<std::size_t>(shots.size(), spent() < 1 ? 1 : 0));
  }
  const auto room_for = [&](const RunShot& one) {
    return is_whole && !one.shot->is_earlier ? large_picture_bytes : small_picture_bytes;
  };
  std::size_t room = 0;
  for (const RunShot& one : shots) room += room_for(one);

  Json pictures = Json::array();
  for (const RunShot& one : shots) {
    Image image = one.shot->render(*town);
    rendered_pixels_ += static_cast<double>(image.pixels.size());
    const std::size_t allowance = room > bytes ? room_for(one) * bytes / room : room_for(one);
    Json picture = encode_picture(*one.shot, std::move(image), allowance);
    picture["run"] = one.run - runs.data();
    picture["offset"] = one.run->offset;
    pictures.push_back(std::move(picture));
  }
  std::string json = embeddable({{"pictures", std::move(pictures)},
                                 {"picturesLeftOut", wanted - shots.size()},
                                 {"camerasLeftOut", cameras_left_out},
                                 {"problem", problem}});
  bytes_ += json.size();
  count_ += shots.size();
  return json;
}

}  // namespace roadtest::html
