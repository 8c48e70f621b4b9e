#pragma once

#include <chrono>
#include <deque>
#include <memory>
#include <optional>
#include <utility>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>

#include "calls.hpp"
#include "request_queue.hpp"

/// Each connection is owned by its pending operations, and ends when it has none.
namespace roadtest::server {

using Socket = boost::asio::ip::tcp::socket;

/// A connection to the RPC port. Its requests are carried out in order. It is not read while its replies are
/// unsent, so a client that does not read them holds up only itself.
class RpcConnection : public std::enable_shared_from_this<RpcConnection> {
 public:
  RpcConnection(Socket socket, Simulator& simulator, ClientId id);
  ~RpcConnection();
  RpcConnection(const RpcConnection&) = delete;
  RpcConnection& operator=(const RpcConnection&) = delete;

  void read();

 private:
  void serve();
  void answer_next();
  void write_replies();
  bool must_wait_for_streams();

  Socket socket_;
  boost::asio::steady_timer timer_;
  Simulator& simulator_;
  Client client_;
  RequestQueue requests_;
  std::optional<Request> next_;
  std::string replies_;
  bool has_called_ = false;
  bool is_reading_ = false;
  bool is_writing_ = false;
  std::size_t last_backlog_ = 0;
  std::chrono::steady_clock::time_point last_progress_;  ///< When the client last took a stream's message.
};

/// A connection to the streaming port.
class StreamConnection final : public Subscriber, public std::enable_shared_from_this<StreamConnection> {
 public:
  StreamConnection(Socket socket, Simulator& simulator) : socket_(std::move(socket)), simulator_(simulator) {}
  ~StreamConnection() override { simulator_.streams().unsubscribe(stream_, *this); }
  StreamConnection(const StreamConnection&) = delete;
  StreamConnection& operator=(const StreamConnection&) = delete;

  void read();

  void send(Message message) override;
  std::size_t backlog() const override { return backlog_; }
  void disconnect() override;

 private:
  void write_next();

  Socket socket_;
  Simulator& simulator_;
  StreamId stream_{};
  std::deque<Message> queue_;  ///< The first is being written.
  std::size_t backlog_ = 0;
};

}  // namespace roadtest::server
