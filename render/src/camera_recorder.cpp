#include "roadtest/render/camera_recorder.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "roadtest/trace/sampler.hpp"
#include "sensor_player.hpp"
#include "source_summary.hpp"
#include "temporary_trace.hpp"

namespace roadtest {
namespace render {
namespace {

constexpr std::size_t max_cameras = 6;

bool is_camera(const SensorAttached& sensor) {
  return std::holds_alternative<CameraOptions>(sensor.spec.options);
}

bool attaches_camera(const Event& event) {
  const auto* sensor = std::get_if<SensorAttached>(&event.what);
  return sensor != nullptr && is_camera(*sensor);
}

struct RankedCamera {
  ActorId actor{};
  const CarriedSensor* sensor = nullptr;
  int rank = 0;  ///< 0 on the failing actor, 1 on the ego, and 2 on any other.
};

bool is_attached_at(const CarriedSensor& sensor, double time) {
  return std::ranges::any_of(sensor.attachments, [&](const Attachment& one) { return one.holds(time); });
}

/// The cameras that are attached at the moment, or with none, at any time.
std::vector<RankedCamera> cameras_for(const std::optional<Moment>& moment, const SourceSummary& summary) {
  constexpr int bystander = 2;
  std::vector<RankedCamera> cameras;
  for (std::size_t i = 0; i < summary.actors.size(); ++i) {
    const ActorHistory& actor = summary.actors[i];
    const int rank = moment && actor.info.name == moment->actor ? 0 : is_ego(actor.info) ? 1 : bystander;
    for (const CarriedSensor& sensor : actor.sensors) {
      if (is_camera(sensor.event) && (!moment || is_attached_at(sensor, moment->time)))
        cameras.push_back({id_at<ActorId>(i), &sensor, rank});
    }
  }
  std::ranges::stable_sort(cameras, {}, &RankedCamera::rank);
  if (!cameras.empty() && cameras.front().rank != bystander)
    std::erase_if(cameras, [](const RankedCamera& camera) { return camera.rank == bystander; });
  return cameras;
}

/// Finds one camera's latest reading at or before a time.
struct ShotFinder {
  SensorPlayer player;
  ActorId actor{};
  double time = 0;
  std::optional<CameraShot> shot{};

  void observe(const Frame& frame, const AppearanceState& appearance) {
    constexpr double slack = 1;  // The longest step. Anything older is from before the actor went away.
    if (frame.time > time + same_time) return;
    const bool is_due = player.observe(frame);
    if (!player.is_attached() || !is_camera(player.sensor())) return shot.reset();
    if (is_due && frame.time >= time - player.sensor().spec.interval - slack)
      shot = {actor, player.sensor(), frame, appearance};
  }
};

std::vector<CameraShot> find_shots(TraceReader& reader, AppearanceState appearance, const TownView& town,
                                   std::span<const RankedCamera> cameras, double time) {
  std::vector<ShotFinder> finders;
  const auto look_for = [&](const RankedCamera& camera, double when) {
    finders.push_back({SensorPlayer(town, camera.actor, camera.sensor->event, true), camera.actor, when});
  };
  for (const double before : {2, 1}) look_for(cameras.front(), time - before);
  for (const RankedCamera& camera : cameras) look_for(camera, time);

  for (const Frame* frame = reader.next(); frame != nullptr && frame->time <= time + same_time;
       frame = reader.next()) {
    appearance.observe(*frame);
    for (ShotFinder& finder : finders) finder.observe(*frame, appearance);
  }

  std::vector<CameraShot> shots;
  for (ShotFinder& finder : finders) {
    if (!finder.shot) continue;
    CameraShot& shot = *finder.shot;
    if (!shots.empty() && shots.back().actor == shot.actor && shots.back().camera == shot.camera) {
      if (shots.back().frame.time == shot.frame.time) continue;
      shots.back().is_earlier = true;
    }
    shots.push_back(std::move(shot));
  }
  return shots;
}

}  // namespace
}  // namespace render

Image CameraShot::render(const TownView& town) const {
  SensorRig rig(town);
  const SensorId id = rig.attach(camera, actor);
  rig.observe(frame);
  rig.read(frame, appearance);
  return std::get<Image>(rig.reading(id)->data);
}

struct CameraRecorder::State {
  render::SourceSummary summary;
  std::optional<render::TemporaryTrace> frames;
  std::string problem;  ///< Set if there are no `frames`. It must not fail the run that is observed.
};

CameraRecorder::CameraRecorder() = default;
CameraRecorder::CameraRecorder(CameraRecorder&& other) noexcept = default;
CameraRecorder::~CameraRecorder() = default;

void CameraRecorder::observe(const Frame& frame) try {
  if (!state_) {
    if (std::ranges::none_of(frame.events, render::attaches_camera)) return appearance_.observe(frame);
    state_ = std::make_unique<State>();
    state_->frames.emplace();
  }
  state_->summary.observe(frame);
  if (state_->frames) state_->frames->write(frame);
} catch (const InputError& error) {
  state_->frames.reset();
  state_->problem = error.diagnostic().message;
}

std::optional<Moment> CameraRecorder::default_moment() const {
  if (!state_) return std::nullopt;
  const std::vector<render::RankedCamera> cameras = render::cameras_for(std::nullopt, state_->summary);
  if (cameras.empty()) return Moment{};
  const render::ActorHistory& actor = state_->summary.actors[index_of(cameras.front().actor)];
  return Moment{.time = actor.default_time(cameras.front().sensor->attachments.front()),
                .actor = actor.info.name};
}

CameraShots CameraRecorder::shots_at(const Moment& moment, const TownView* town) try {
  if (!state_) return {};
  if (!state_->frames) return {.problem = state_->problem};
  if (town == nullptr) return {.problem = "the map was not found"};
  std::vector<render::RankedCamera> cameras = render::cameras_for(moment, state_->summary);
  if (cameras.empty()) return {.problem = "no camera had a reading then"};
  const std::size_t left_out = cameras.size() - std::min(cameras.size(), render::max_cameras);
  cameras.resize(cameras.size() - left_out);
  std::vector<CameraShot> shots =
      render::find_shots(*state_->frames->open(), appearance_, *town, cameras, moment.time);
  if (shots.empty()) return {.problem = "no camera had a reading then"};
  return {std::move(shots), left_out};
} catch (const InputError& error) {
  return {.problem = error.diagnostic().message};
}

}  // namespace roadtest
