#include "request_queue.hpp"

#include <algorithm>

#include "streams.hpp"

namespace roadtest::server {

void RequestQueue::await_reload(bool has_traffic_manager) {
  stage_ = Stage::subscription;
  has_traffic_manager_ = has_traffic_manager;
  deadline_ = std::chrono::steady_clock::now() + time_to_subscribe;
}

bool RequestQueue::must_hold(const Request& request) const {
  switch (stage_) {
    case Stage::subscription:
      return !starts_subscription(request) && request.name != "get_sensor_token";
    case Stage::anything:
      return true;
    case Stage::traffic_manager_files:
      return request.name == "tick_cue";
    case Stage::done:
      break;
  }
  return false;
}

void RequestQueue::advance(const Request& request) {
  constexpr std::chrono::seconds time_to_fetch_map{3};
  if (stage_ == Stage::anything) {
    stage_ = has_traffic_manager_ ? Stage::traffic_manager_files : Stage::done;
    deadline_ = std::chrono::steady_clock::now() + time_to_fetch_map;
  } else if (stage_ == Stage::traffic_manager_files) {
    const bool names_folder =
        !request.arguments.empty() && request.arguments.front().type == msgpack::type::STR;
    if (request.name == "get_required_files" && names_folder &&
        decoded<std::string>(request.arguments.front()) == "TM")
      stage_ = Stage::done;
  } else if (stage_ == Stage::subscription && request.name == "get_sensor_token") {
    stage_ = Stage::anything;
  }
}

std::optional<Request> RequestQueue::next() {
  constexpr std::size_t most_held = 16;
  while (true) {
    if (stage_ != Stage::done && (held_.size() > most_held || std::chrono::steady_clock::now() > deadline_))
      stage_ = Stage::done;
    const auto ready = std::ranges::find_if(held_, [&](const Request& one) { return !must_hold(one); });
    if (ready != held_.end()) {
      Request request = std::move(*ready);
      held_.erase(ready);
      return request;
    }
    std::optional<Request> request = reader_.next();
    if (!request) return request;
    const bool is_held = must_hold(*request);
    advance(*request);
    if (!is_held) return request;
    held_.push_back(std::move(*request));
  }
}

}  // namespace roadtest::server
