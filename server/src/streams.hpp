#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

namespace roadtest::server {

enum class StreamId : std::uint32_t {};
/// One connection to the RPC port.
enum class ClientId : std::uint64_t {};

/// How long a client that has loaded a map is given to subscribe to its states.
inline constexpr std::chrono::milliseconds time_to_subscribe{250};

/// The bytes of one message, with its length before them. Its subscribers share it.
using Message = std::shared_ptr<const std::string>;

/// One connection to the streaming port.
class Subscriber {
 public:
  virtual ~Subscriber() = default;

  virtual void send(Message message) = 0;
  /// The bytes that have yet to be sent.
  virtual std::size_t backlog() const = 0;
  /// Closes the connection, and drops its backlog.
  virtual void disconnect() = 0;
};

/// The streams of the episode's state and of the sensors, and who listens to each.
class Streams {
 public:
  StreamId open();
  /// Its subscribers stay connected, because a client would reconnect at once, and again and again.
  void close(StreamId stream);
  bool is_open(StreamId stream) const { return streams_.contains(stream); }

  /// A client's `listen` returns before it has connected. So from this call on, the stream's messages are
  /// kept for the next subscriber, for a few seconds.
  void expect_subscriber(StreamId stream, ClientId client);
  void subscribe(StreamId stream, Subscriber& subscriber);
  void unsubscribe(StreamId stream, Subscriber& subscriber);
  void forget(ClientId client);

  bool has_listener(StreamId stream) const;
  void publish(StreamId stream, const Message& message);

  /// How many bytes this client is behind on the streams that it listens to. Where a stream has several
  /// subscribers, it is taken to be the fastest.
  std::size_t backlog_of(ClientId client) const;
  /// Bounds the memory of all backlogs. Returns the number of subscribers that it cut off.
  std::size_t drop_laggards();

 private:
  struct Expected {
    ClientId client{};
    std::chrono::steady_clock::time_point since;
    std::deque<Message> messages{};
    std::size_t bytes = 0;
  };
  struct Stream {
    std::vector<Subscriber*> subscribers;
    std::deque<Expected> expected;
    std::set<ClientId> clients;  ///< Those that have asked for its token.
  };

  std::map<StreamId, Stream> streams_;
  std::set<Subscriber*> former_subscribers_;  ///< Of closed streams. They may still have a backlog.
  std::uint32_t last_id_ = 0;
};

}  // namespace roadtest::server
