#include "codec.hpp"

#include <cmath>
#include <concepts>
#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>

namespace roadtest::codec {
namespace {

template <class Value, class... Types>
concept OneOf = (std::same_as<std::remove_const_t<Value>, Types> || ...);

/// The members of a record, in their stored order. A structured binding must name them all, so a member
/// that is added to the model stops the build here: store it, and raise the format's version.
template <class Record>
auto fields(Record& record) {
  if constexpr (OneOf<Record, GoalSet, LaneInvasion, Fired, AgentFailed, AgentIdle, ScenerySet, PaintSet,
                      SensorDetached>) {
    auto& [a] = record;
    return std::tie(a);
  } else if constexpr (OneOf<Record, Waypoint, Collision, ActionFailed, VisibilityChanged, ActionPending,
                             LampSet, Event>) {
    auto& [a, b] = record;
    return std::tie(a, b);
  } else if constexpr (OneOf<Record, Vec3, Pose, RoutePoint, RouteLeg, SensorMounted, StoryTransition,
                             VisibilitySet, TracedCase, Colour, SensorAttached, GnssOptions, ImuOptions,
                             ObstacleOptions>) {
    auto& [a, b, c] = record;
    return std::tie(a, b, c);
  } else if constexpr (OneOf<Record, TraceChannels, Mount, RadarOptions>) {
    auto& [a, b, c, d] = record;
    return std::tie(a, b, c, d);
  } else if constexpr (OneOf<Record, TraceHeader, SensorSpec>) {
    auto& [a, b, c, d, e] = record;
    return std::tie(a, b, c, d, e);
  } else if constexpr (OneOf<Record, ActorInfo, CameraOptions>) {
    auto& [a, b, c, d, e, f] = record;
    return std::tie(a, b, c, d, e, f);
  } else if constexpr (OneOf<Record, Walk>) {
    auto& [a, b, c, d, e, f, g] = record;
    return std::tie(a, b, c, d, e, f, g);
  } else if constexpr (OneOf<Record, Route>) {
    auto& [a, b, c, d, e, f, g, h] = record;
    return std::tie(a, b, c, d, e, f, g, h);
  } else if constexpr (OneOf<Record, SearchReport, WeatherSet>) {
    auto& [a, b, c, d, e, f, g, h, i, j] = record;
    return std::tie(a, b, c, d, e, f, g, h, i, j);
  } else if constexpr (OneOf<Record, LidarOptions>) {
    auto& [a, b, c, d, e, f, g, h, i, j, k, l, m] = record;
    return std::tie(a, b, c, d, e, f, g, h, i, j, k, l, m);
  } else {
    static_assert(OneOf<Record, Weather>);
    auto& [a, b, c, d, e, f, g, h, i, j, k, l, m, n] = record;
    return std::tie(a, b, c, d, e, f, g, h, i, j, k, l, m, n);
  }
}

constexpr auto last(ActorKind) { return ActorKind::prop; }
constexpr auto last(CameraKind) { return CameraKind::instance; }
constexpr auto last(Crossing) { return Crossing::anywhere; }
constexpr auto last(ElementKind) { return ElementKind::action; }
constexpr auto last(GeoProjection) { return GeoProjection::carla_0_9_15; }
constexpr auto last(LampMode) { return LampMode::flashing; }
constexpr auto last(LightState) { return LightState::off; }
constexpr auto last(MarkType) { return MarkType::other; }
constexpr auto last(Precipitation) { return Precipitation::snow; }
constexpr auto last(RoadOption) { return RoadOption::change_lane_right; }
constexpr auto last(SearchLimit) { return SearchLimit::edges; }
constexpr auto last(SearchStatus) { return SearchStatus::truncated; }
constexpr auto last(Transition) { return Transition::skip; }
constexpr auto last(Visibility) { return Visibility::detected; }
constexpr auto last(WalkerEvent) { return WalkerEvent::arrive; }

template <class Value>
concept Integer = std::is_integral_v<Value> || std::is_enum_v<Value>;

/// Serialises values. Integers and enums are written as unsigned LEB128.
class Encoder {
 public:
  explicit Encoder(std::string& out) : out_(out) {}

  void put(double number) { append(out_, number); }

  template <Integer Value>
  void put(const Value& value) {
    auto rest = static_cast<std::uint64_t>(value);
    for (; rest >= 0x80; rest >>= 7) out_ += static_cast<char>(rest | 0x80);
    out_ += static_cast<char>(rest);
  }

  void put(const std::string& text) {
    put(text.size());
    out_ += text;
  }

  template <class Value>
  void put(const std::optional<Value>& value) {
    put(value.has_value());
    if (value) put(*value);
  }

  template <class Value>
  void put(const std::span<const Value>& list) {
    put(list.size());
    for (const Value& value : list) put(value);
  }

  template <class Value>
  void put(const std::vector<Value>& list) {
    put(std::span(list));
  }

  template <class... Choices>
  void put(const std::variant<Choices...>& choice) {
    put(choice.index());
    std::visit([this](const auto& value) { this->put(value); }, choice);
  }

  template <class Record>
  void put(const Record& record) {
    std::apply([this](const auto&... members) { (this->put(members), ...); }, fields(record));
  }

 private:
  std::string& out_;
};

class Decoder {
 public:
  explicit Decoder(ByteCursor& in) : in_(in) {}

  void get(double& number) {
    number = in_.read<double>();
    if (!std::isfinite(number)) in_.fail("a number is not finite");
  }

  template <Integer Value>
  void get(Value& value) {
    const std::uint64_t number = varint();
    value = static_cast<Value>(number);
    bool known = static_cast<std::uint64_t>(value) == number;
    if constexpr (std::is_enum_v<Value> && sizeof(Value) == 1) known = known && value <= last(value);
    if (!known) in_.fail("a value is out of range");
  }

  void get(std::string& text) { text = in_.take(varint()); }

  template <class Value>
  void get(std::optional<Value>& value) {
    if (varint() != 0) get(value.emplace());
  }

  /// Appends element by element, so that a corrupt count cannot allocate more than the file holds.
  template <class Value>
  void get(std::vector<Value>& list) {
    for (std::uint64_t count = varint(); count > 0; --count) get(list.emplace_back());
  }

  template <class... Choices>
  void get(std::variant<Choices...>& choice) {
    const std::uint64_t index = varint();
    if (index >= sizeof...(Choices)) in_.fail("an event is of an unknown kind");
    std::uint64_t next = 0;
    ((next++ == index ? get(choice.template emplace<Choices>()) : void()), ...);
  }

  template <class Record>
  void get(Record& record) {
    std::apply([this](auto&... members) { (this->get(members), ...); }, fields(record));
  }

 private:
  std::uint64_t varint() {
    std::uint64_t number = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const std::uint64_t byte = in_.read<std::uint8_t>();
      number |= (byte & 0x7F) << shift;
      if (byte < 0x80) return number;
    }
    in_.fail("a number is too long");
  }

  ByteCursor& in_;
};

}  // namespace

ActorState state_of(const StateWords& words, const ByteCursor& source) {
  const auto real = [&](std::size_t index) {
    const auto number = std::bit_cast<double>(words[index]);
    if (!std::isfinite(number)) source.fail("an actor's state is not finite");
    return number;
  };
  const std::uint64_t flags = words.back() >> 32;
  return {.pose = {.position = {real(0), real(1), real(2)}, .yaw = real(3), .pitch = real(4)},
          .forward = {real(5), real(6)},
          .velocity = {real(7), real(8), real(9)},
          .yaw_rate = real(10),
          .control = {.throttle = real(11),
                      .brake = real(12),
                      .steer = real(13),
                      .hand_brake = (flags & 2U) != 0,
                      .reverse = (flags & 4U) != 0},
          .gear = static_cast<std::int32_t>(words.back()),
          .present = (flags & 1U) != 0};
}

void encode(std::string& out, const TraceHeader& header) { Encoder(out).put(header); }
void encode(std::string& out, std::span<const ActorInfo> actor_info) { Encoder(out).put(actor_info); }
void encode(std::string& out, std::span<const LightState> lights) { Encoder(out).put(lights); }
void encode(std::string& out, std::span<const Event> events) { Encoder(out).put(events); }

void decode(ByteCursor& in, TraceHeader& header, int version) {
  auto version_1 = std::tie(header.title, header.map, header.signals, header.channels);
  Decoder decoder(in);
  std::apply([&](auto&... members) { (decoder.get(members), ...); }, version_1);
  if (version > 2) decoder.get(header.recorded_case);
}

void decode(ByteCursor& in, std::vector<ActorInfo>& actor_info) { Decoder(in).get(actor_info); }
void decode(ByteCursor& in, std::vector<LightState>& lights) { Decoder(in).get(lights); }
void decode(ByteCursor& in, std::vector<Event>& events) { Decoder(in).get(events); }

}  // namespace roadtest::codec
