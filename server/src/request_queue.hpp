#pragma once

#include <chrono>
#include <deque>
#include <optional>

#include "request_reader.hpp"

namespace roadtest::server {

/// The order in which a connection's requests are answered. It is that of their arrival, except just after a
/// map was loaded.
///
/// The threads of CARLA's client share one connection, and an episode that `load_world` replaces with no
/// lock. A thread whose call has waited for the load would go on in the midst of that, and crash. So other
/// calls are held until the new subscription is made. A Traffic Manager then fetches the new map on a further
/// thread, and the first tick is held until it has, or the script could be given the old map.
class RequestQueue {
 public:
  RequestReader& reader() { return reader_; }

  /// Call it when this connection has loaded a map.
  void await_reload(bool has_traffic_manager);
  /// True while a request waits for another that may never come. It is let go after a while.
  bool holds_requests() const { return !held_.empty(); }
  /// Throws BadMessage.
  std::optional<Request> next();

 private:
  /// What the client is expected to ask next.
  enum class Stage : std::uint8_t { subscription, anything, traffic_manager_files, done };

  bool must_hold(const Request& request) const;
  void advance(const Request& request);

  RequestReader reader_;
  std::deque<Request> held_;
  Stage stage_ = Stage::done;
  bool has_traffic_manager_ = false;
  std::chrono::steady_clock::time_point deadline_;
};

}  // namespace roadtest::server
