#include "html/blocks.hpp"

#include <algorithm>

#include "html/page.hpp"
#include "html/replay.hpp"

namespace roadtest::html {
namespace {

// These keep a page of one case under 2 MB.
constexpr std::size_t replay_bytes = 800'000;
constexpr std::size_t map_bytes = 700'000;
/// Pictures get what the replay and the map leave of those, but no less than this.
constexpr std::size_t least_picture_bytes = 20'000;

}  // namespace

std::size_t Blocks::add(std::string_view json) {
  const std::size_t block = elements_.size();
  bytes_ += elements_.emplace_back(data_element("block-" + std::to_string(block), json)).size();
  return block;
}

ReplayBlocks Blocks::add_replay(const Town* town, std::span<const ReplayData> runs,
                                const std::optional<Moment>& focus) {
  ReplayBlocks blocks;
  std::vector<Vec2> key_positions;
  for (const ReplayData& run : runs) {
    const EncodedReplay replay = encode_replay(run, focus, town, replay_bytes / runs.size());
    blocks.runs.push_back(add(replay.json));
    key_positions.insert(key_positions.end(), replay.key_positions.begin(), replay.key_positions.end());
  }
  if (town != nullptr) blocks.map = add_map(*town, key_positions);

  std::size_t spare =
      replay_bytes + map_bytes - (blocks.map ? std::min(element(*blocks.map).size(), map_bytes) : 0);
  for (const std::size_t run : blocks.runs) spare -= std::min(element(run).size(), spare);
  if (const auto pictures = pictures_.encode(town, runs, std::max(spare, least_picture_bytes)))
    blocks.cameras = add(*pictures);
  return blocks;
}

std::size_t Blocks::add_map(const Town& town, std::span<const Vec2> key_positions) {
  if (town.label().empty() || !towns_.contains(town.label()))
    towns_.insert_or_assign(town.label(), EncodedMap{MapFeatures(town.map())});
  EncodedMap& encoded = towns_.at(town.label());
  if (encoded.whole) return *encoded.whole;
  const std::size_t block = add(encoded.features.json(map_bytes, key_positions));
  if (encoded.features.fits_in(map_bytes)) encoded.whole = block;
  return block;
}

}  // namespace roadtest::html
