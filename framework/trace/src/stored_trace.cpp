// The .trace format: a magic line, a 16-bit version, then packets. A packet is a 32-bit size, that many
// bytes, and a checksum of all packets so far. The first packet holds the header, each further one a Frame's
// changes, and an empty packet ends the file. docs/traces.md has the details.

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <utility>

#include <fmt/core.h>

#include "codec.hpp"
#include "fingerprint.hpp"
#include "formats.hpp"
#include "roadtest/base/files.hpp"
#include "roadtest/base/overloaded.hpp"
#include "roadtest/base/text.hpp"

namespace roadtest {
namespace {

/// Version 2 adds the events ActionFailed and AgentFailed, version 3 AgentIdle and the header's
/// `recorded_case`, version 4 the events from SensorMounted on, and version 5 those from Weather on.
constexpr std::uint16_t version = 5;
constexpr std::uint32_t largest_packet = 256'000'000;

/// From version 5 on the checksum starts from the version, so that a damaged one does not pass for an older.
fingerprint::Accumulators initial_checksum(std::uint16_t format) {
  fingerprint::Accumulators checksum{};
  if (format >= 5) fingerprint::add(checksum, format, 0, 0, 0);
  return checksum;
}

class StoredTraceWriter final : public TraceWriter {
 public:
  StoredTraceWriter(const std::filesystem::path& file, const TraceHeader& header) : file_(file) {
    std::string start(stored_trace_magic);
    append(start, version);
    file_.stream() << start;
    codec::encode(packet_, header);
    write_packet();
  }

  void write(const Frame& frame) override {
    append(packet_, frame.tick);
    append(packet_, frame.time);
    codec::encode(packet_, std::span(frame.actor_info).subspan(states_.size()));
    states_.resize(frame.actor_info.size());
    for (std::size_t i = 0; i < states_.size(); ++i)
      add_changes(states_[i], codec::words_of(frame.actors[i]));
    const bool lights_changed = frame.lights != lights_;
    append<std::uint8_t>(packet_, lights_changed ? 1 : 0);
    if (lights_changed) codec::encode(packet_, lights_ = frame.lights);
    codec::encode(packet_, frame.events);
    write_packet();
  }

  void finish() override {
    write_packet();
    file_.commit();
  }

 private:
  /// Delta-encodes an actor's state: a bit mask of the changed words, then those words.
  void add_changes(codec::StateWords& before, const codec::StateWords& now) {
    unsigned changed = 0;
    for (std::size_t i = 0; i < now.size(); ++i) changed |= (now[i] != before[i] ? 1U : 0U) << i;
    append(packet_, static_cast<std::uint16_t>(changed));
    for (; changed != 0; changed &= changed - 1) append(packet_, now[std::countr_zero(changed)]);
    before = now;
  }

  void write_packet() {
    if (packet_.size() > largest_packet)
      throw InputError("a frame is too large to store: the limit is 256 MB");
    fingerprint::add(checksum_, packet_);
    std::string size;
    append(size, static_cast<std::uint32_t>(packet_.size()));
    append(packet_, static_cast<std::uint32_t>(fingerprint::digest(checksum_)));
    file_.stream() << size << packet_;
    packet_.clear();
  }

  OutputFile file_;
  std::string packet_;
  fingerprint::Accumulators checksum_ = initial_checksum(version);
  std::vector<codec::StateWords> states_;
  std::vector<LightState> lights_;
};

bool shows_light(const Signal& signal) {
  return signal.kind == SignalKind::light || signal.kind == SignalKind::pedestrian_light;
}

/// The map's signal for each of a trace's ids, matched by id and occurrence; nothing if the map lacks one.
/// Where the map has more signals of an id than the trace, its lights are matched before its signs.
std::optional<std::vector<SignalId>> match_signals(std::span<const std::string> ids, const Map& map) {
  std::map<std::string_view, std::vector<std::size_t>> entries_by_id;
  for (std::size_t i = 0; i < ids.size(); ++i) entries_by_id[ids[i]].push_back(i);
  std::map<std::string_view, std::vector<SignalId>> signals_by_id;
  for (std::size_t i = 0; i < map.signals().size(); ++i)
    signals_by_id[map.signals()[i].id].push_back(id_at<SignalId>(i));

  std::vector<SignalId> matched(ids.size());
  for (const auto& [id, entries] : entries_by_id) {
    std::vector<SignalId>& signals = signals_by_id[id];
    if (signals.size() < entries.size()) return std::nullopt;
    std::ranges::stable_partition(signals, [&](SignalId signal) { return shows_light(map.signal(signal)); });
    signals.resize(entries.size());
    std::ranges::sort(signals);
    for (std::size_t i = 0; i < entries.size(); ++i) matched[entries[i]] = signals[i];
  }
  return matched;
}

class StoredTraceReader final : public TraceReader {
 public:
  explicit StoredTraceReader(ByteFile file) : file_(std::move(file)) {
    file_.take(stored_trace_magic.size());
    const auto found = take(sizeof version).read<std::uint16_t>();
    if (found < 1 || found > version) {
      throw refusal(
          fmt::format("this trace has format {}, and this roadtest reads formats 1 to {}", found, version));
    }
    checksum_ = initial_checksum(found);
    ByteCursor packet = read_packet();
    codec::decode(packet, header_, found);
    packet.require_end();
  }

  const TraceHeader& header() const override { return header_; }
  std::span<const Diagnostic> warnings() const override { return warnings_; }

  void use_map(const Map& map) override {
    if (header_.channels.lights && signal_ids(map) != header_.signals) adopt_signals(map);
    map_ = &map;
  }

  const Frame* next() override {
    if (ended_) return nullptr;
    ByteCursor packet = read_packet();
    ended_ = packet.rest().empty();
    if (ended_ && file_.remaining() > 0)
      throw corruption_error(file_.name(), file_.offset(), "bytes follow its end");
    if (ended_) return nullptr;
    read_clock(packet);
    read_actors(packet);
    read_lights(packet);
    read_events(packet);
    packet.require_end();
    return &frame_;
  }

 private:
  InputError refusal(std::string message) const { return {{.file = file_.name()}, std::move(message)}; }

  InputError other_map(const Map& map, std::string_view what) const {
    return refusal(fmt::format("this trace was not made on the map {}: their {} differ", map.name(), what));
  }

  /// An earlier version may have read fewer signals from the same map. Those that the trace lacks are off,
  /// and if one is a light, the trace no longer counts as holding the lights.
  void adopt_signals(const Map& map) {
    if (std::filesystem::path(header_.map).stem() == map.name() || header_.map == map.name())
      stored_signals_ = match_signals(header_.signals, map);
    if (!stored_signals_) throw other_map(map, "signals");
    header_.signals = signal_ids(map);
    // A trace of no signals never stores its lights.
    if (stored_signals_->empty()) frame_.lights.assign(header_.signals.size(), LightState::off);

    std::vector<bool> is_stored(header_.signals.size());
    for (const SignalId signal : *stored_signals_) is_stored[index_of(signal)] = true;
    std::vector<std::string> missing;
    for (std::size_t i = 0; i < is_stored.size(); ++i) {
      if (!is_stored[i] && shows_light(map.signals()[i])) missing.push_back(header_.signals[i]);
    }
    if (missing.empty()) return;
    header_.channels.lights = false;
    warnings_.push_back(
        {{.file = file_.name()},
         fmt::format("this trace lacks {} of the map {} ({}), so no rule on lights can be judged",
                     counted(missing.size(), "light"), map.name(), printable(listed(missing, "and")))});
  }

  ByteCursor take(std::uint64_t count) {
    if (count > file_.remaining())
      throw corruption_error(file_.name(), file_.offset(), "the trace is cut short");
    return file_.take(count);
  }

  ByteCursor read_packet() {
    const std::uint64_t start = file_.offset();
    const auto size = take(sizeof(std::uint32_t)).read<std::uint32_t>();
    if (size > largest_packet) throw corruption_error(file_.name(), start, "a packet claims over 256 MB");
    ByteCursor whole = take(size + sizeof(std::uint32_t));
    const ByteCursor packet(whole.take(size), file_.name(), start + sizeof size);
    fingerprint::add(checksum_, packet.rest());
    if (whole.read<std::uint32_t>() != static_cast<std::uint32_t>(fingerprint::digest(checksum_))) {
      throw corruption_error(file_.name(), start, "a packet does not match its checksum");
    }
    return packet;
  }

  void read_clock(ByteCursor& packet) {
    frame_.tick = packet.read<std::int64_t>();
    frame_.time = packet.read<double>();
    if (!std::isfinite(frame_.time)) packet.fail("a frame's time is not finite");
  }

  void read_actors(ByteCursor& packet) {
    codec::decode(packet, frame_.actor_info);
    states_.resize(frame_.actor_info.size());
    frame_.actors.resize(states_.size(), codec::state_of({}, packet));
    for (std::size_t i = 0; i < states_.size(); ++i) {
      unsigned changed = packet.read<std::uint16_t>();
      if (changed == 0) continue;
      if (changed >> states_[i].size() != 0) packet.fail("an actor has a value of an unknown kind");
      for (; changed != 0; changed &= changed - 1) {
        states_[i][std::countr_zero(changed)] = packet.read<std::uint64_t>();
      }
      frame_.actors[i] = codec::state_of(states_[i], packet);
    }
  }

  void read_lights(ByteCursor& packet) {
    if (packet.read<std::uint8_t>() != 0) {
      frame_.lights.clear();
      codec::decode(packet, frame_.lights);
      if (stored_signals_) spread_lights(packet);
    }
    if (map_ != nullptr && header_.channels.lights && frame_.lights.size() != header_.signals.size()) {
      packet.fail("a frame's lights are not those of the header");
    }
  }

  /// Moves the stored lights to their places among the map's signals.
  void spread_lights(const ByteCursor& packet) {
    const std::vector<SignalId>& signals = stored_signals_.value();
    if (frame_.lights.size() != signals.size()) packet.fail("a frame's lights are not those of the header");
    std::vector<LightState> lights(header_.signals.size(), LightState::off);
    for (std::size_t i = 0; i < signals.size(); ++i) lights[index_of(signals[i])] = frame_.lights[i];
    frame_.lights = std::move(lights);
  }

  void read_events(ByteCursor& packet) {
    const auto require_actor = [&](std::optional<ActorId> actor) {
      if (actor && index_of(*actor) >= frame_.actor_info.size())
        packet.fail("an event names an unknown actor");
    };
    frame_.events.clear();
    codec::decode(packet, frame_.events);
    for (const Event& event : frame_.events) {
      if (!event.actor && !is_of_scenario(event) && !std::holds_alternative<ActionPending>(event.what))
        packet.fail("an event has no actor");
      require_actor(event.actor);
      std::visit(Overloaded{[&](const Collision& collision) { require_actor(collision.other); },
                            [&](const VisibilityChanged& change) { require_actor(change.other); },
                            [&](const Route& route) { require_on_map(route); }, [](const auto&) {}},
                 event.what);
    }
  }

  void require_on_map(const Route& route) const {
    if (map_ == nullptr) return;
    const auto require_lane = [&](LaneId lane) {
      if (index_of(lane) >= map_->lanes().size()) throw other_map(*map_, "lanes");
    };
    require_lane(route.from.lane);
    require_lane(route.to.lane);
    for (const RouteLeg& leg : route.legs) require_lane(leg.lane);
    for (const RoutePoint& point : route.points) require_lane(point.waypoint.lane);
  }

  ByteFile file_;
  TraceHeader header_;
  const Map* map_ = nullptr;
  /// The map's signal for each stored light. Set only if the map has further signals.
  std::optional<std::vector<SignalId>> stored_signals_;
  std::vector<Diagnostic> warnings_;
  fingerprint::Accumulators checksum_{};
  std::vector<codec::StateWords> states_;
  Frame frame_;
  bool ended_ = false;
};

}  // namespace

std::unique_ptr<TraceReader> read_stored_trace(ByteFile file) {
  return std::make_unique<StoredTraceReader>(std::move(file));
}

std::unique_ptr<TraceWriter> write_stored_trace(const std::filesystem::path& file,
                                                const TraceHeader& header) {
  return std::make_unique<StoredTraceWriter>(file, header);
}

}  // namespace roadtest
