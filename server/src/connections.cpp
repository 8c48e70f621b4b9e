#include "connections.hpp"

#include <boost/asio/post.hpp>
#include <boost/asio/read.hpp>
#include <boost/asio/write.hpp>
#include <fmt/core.h>

namespace roadtest::server {
namespace {

namespace asio = boost::asio;
using Clock = std::chrono::steady_clock;
using ErrorCode = boost::system::error_code;

bool is_load(const Request& request) { return request.name == "load_new_episode"; }

}  // namespace

// NOLINTBEGIN(misc-no-recursion): each of these calls is made later, by the event loop.

RpcConnection::RpcConnection(Socket socket, Simulator& simulator, ClientId id)
    : socket_(std::move(socket)), timer_(socket_.get_executor()), simulator_(simulator), client_{id} {}

RpcConnection::~RpcConnection() { simulator_.forget(client_.id); }

void RpcConnection::read() {
  if (std::exchange(is_reading_, true)) return;
  const std::span<char> room = requests_.reader().buffer();
  socket_.async_read_some(asio::buffer(room.data(), room.size()),
                          [self = shared_from_this()](ErrorCode error, std::size_t count) {
                            if (error) return;
                            self->is_reading_ = false;
                            self->requests_.reader().commit(count);
                            self->serve();
                          });
}

/// Answers the requests that have arrived, until that has taken long enough to give others a turn.
void RpcConnection::serve() try {
  constexpr std::size_t most_reply_bytes = 1U << 20U;
  constexpr std::chrono::milliseconds longest_turn{10};
  constexpr std::chrono::milliseconds poll_period{1};
  if (is_writing_ || !socket_.is_open()) return;
  const Clock::time_point end_of_turn = Clock::now() + longest_turn;
  while (replies_.empty() || (replies_.size() < most_reply_bytes && Clock::now() < end_of_turn)) {
    if (!next_) next_ = requests_.next();
    if (!next_ || (is_tick(*next_) && must_wait_for_streams())) break;
    if (is_load(*next_) && !replies_.empty())
      break;  // Another thread must not get its reply with the load's.
    answer_next();
  }
  if (!replies_.empty()) return write_replies();
  if (!next_) read();
  if (!next_ && !requests_.holds_requests()) return;
  timer_.expires_after(poll_period);
  timer_.async_wait([self = shared_from_this()](ErrorCode was_cancelled) {
    if (!was_cancelled) self->serve();
  });
} catch (const std::exception& error) {
  // A stray connection, such as a port scan, says nothing about the episode.
  const std::string reason = fmt::format("the server closed a connection: {}", error.what());
  has_called_ ? simulator_.report_failure("a request", reason) : simulator_.warn(reason);
  ErrorCode ignored;
  socket_.close(ignored);
}

void RpcConnection::answer_next() {
  const Request request = *std::exchange(next_, std::nullopt);
  has_called_ = true;
  answer(simulator_, client_, request, replies_);
  if (is_load(request) && simulator_.has_just_loaded(client_.id))
    requests_.await_reload(simulator_.has_traffic_manager(client_.id));
}

/// A client that is gone may still have sent requests, so they are carried out even if this fails.
void RpcConnection::write_replies() {
  is_writing_ = true;
  asio::async_write(socket_, asio::buffer(replies_),
                    [self = shared_from_this()](ErrorCode /*error*/, std::size_t /*count*/) {
                      self->is_writing_ = false;
                      self->replies_.clear();
                      self->serve();
                    });
}

/// A client that ticks faster than its callbacks take their measurements waits for them, so that it loses
/// none. One that takes none at all does not wait.
bool RpcConnection::must_wait_for_streams() {
  constexpr std::size_t largest_backlog = 8U << 20U;
  constexpr std::chrono::seconds patience{2};
  const std::size_t backlog = simulator_.streams().backlog_of(client_.id);
  if (std::exchange(last_backlog_, backlog) > backlog || backlog <= largest_backlog)
    last_progress_ = Clock::now();
  return backlog > largest_backlog && Clock::now() - last_progress_ < patience;
}

void StreamConnection::read() {
  asio::async_read(socket_, asio::buffer(&stream_, sizeof stream_),
                   [self = shared_from_this()](ErrorCode error, std::size_t /*count*/) {
                     if (error) return;
                     self->simulator_.subscribe(self->stream_, *self);
                     // A client sends nothing more, so the socket becomes readable only when it closes or is
                     // at fault.
                     self->socket_.async_wait(Socket::wait_read,
                                              [self](ErrorCode /*error*/) { self->disconnect(); });
                   });
}

void StreamConnection::send(Message message) {
  if (!socket_.is_open()) return;
  backlog_ += message->size();
  queue_.push_back(std::move(message));
  if (queue_.size() == 1) write_next();
}

void StreamConnection::write_next() {
  const Message message = queue_.front();
  asio::async_write(socket_, asio::buffer(*message),
                    [self = shared_from_this(), message](ErrorCode error, std::size_t /*count*/) {
                      if (error || !self->socket_.is_open()) return self->disconnect();
                      self->backlog_ -= message->size();
                      self->queue_.pop_front();
                      if (!self->queue_.empty()) self->write_next();
                    });
}

// NOLINTEND(misc-no-recursion)

void StreamConnection::disconnect() {
  ErrorCode ignored;
  socket_.close(ignored);
  queue_.clear();
  backlog_ = 0;
}

}  // namespace roadtest::server
