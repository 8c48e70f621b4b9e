#include "roadtest/server/server.hpp"

#include <algorithm>
#include <list>
#include <utility>

#include <boost/asio/io_context.hpp>
#include <fcntl.h>
#include <fmt/core.h>

#include "connections.hpp"

namespace roadtest::server {
namespace {

using Tcp = boost::asio::ip::tcp;

Tcp::acceptor listen_on(boost::asio::io_context& io, const std::string& host, std::uint16_t port) try {
  // The client has only IPv4.
  const Tcp::endpoint endpoint(boost::asio::ip::make_address_v4(host == "localhost" ? "127.0.0.1" : host),
                               port);
  Tcp::acceptor acceptor(io, endpoint);
  fcntl(acceptor.native_handle(), F_SETFD, FD_CLOEXEC);  // So that a command's children do not keep the port.
  return acceptor;
} catch (const boost::system::system_error& error) {
  const bool is_no_address = error.code() == boost::asio::error::invalid_argument;
  throw InputError(fmt::format("cannot listen on port {} of {}: {}", port, host,
                               is_no_address ? "the host must be an IPv4 address" : error.code().message()));
}

}  // namespace

class Server::Listener {
 public:
  Listener(ServerOptions options, TownCache& towns) {
    if (options.port == UINT16_MAX)
      throw InputError("the port must be below 65535, since the next one is used too");
    rpc_.emplace(listen_on(io_, options.host, options.port));
    streaming_.emplace(
        listen_on(io_, options.host, options.port == 0 ? 0 : static_cast<std::uint16_t>(options.port + 1)));
    simulator_.emplace(std::move(options), towns, streaming_->acceptor.local_endpoint().port());
  }

  std::uint16_t port() const { return rpc_->acceptor.local_endpoint().port(); }

  std::vector<StoredEpisode> run(const std::function<bool()>& stop) {
    constexpr std::chrono::milliseconds poll_period{20};
    constexpr std::size_t most_clients = 256;
    constexpr std::size_t most_subscribers = 4096;
    accept(*rpc_, most_clients, [this](Socket socket) {
      return std::make_shared<RpcConnection>(std::move(socket), *simulator_, ClientId{++last_client_});
    });
    accept(*streaming_, most_subscribers, [this](Socket socket) {
      return std::make_shared<StreamConnection>(std::move(socket), *simulator_);
    });
    clock_.expires_after({});
    run_clock();
    while (!stop()) io_.run_for(poll_period);
    io_.run_for(poll_period);  // For the last calls of a client that has just ended.
    return simulator_->finish();
  }

 private:
  struct Port {
    explicit Port(Tcp::acceptor listening) : acceptor(std::move(listening)), retry(acceptor.get_executor()) {}

    Tcp::acceptor acceptor;
    boost::asio::steady_timer retry;
    std::list<std::weak_ptr<void>> connections;
  };

  // NOLINTBEGIN(misc-no-recursion): each of these calls is made later, by the event loop.

  template <class Connect>
  void accept(Port& port, std::size_t most, Connect connect) {
    port.acceptor.async_accept([=, this, &port](boost::system::error_code error, Socket socket) {
      if (error) {
        constexpr std::chrono::milliseconds pause{100};
        simulator_->warn("cannot accept a connection: " + error.message());
        port.retry.expires_after(pause);
        return port.retry.async_wait(
            [=, this, &port](boost::system::error_code /*error*/) { accept(port, most, connect); });
      }
      port.connections.remove_if([](const std::weak_ptr<void>& one) { return one.expired(); });
      if (port.connections.size() < most) {
        socket.set_option(Tcp::no_delay(true), error);
        const auto connection = connect(std::move(socket));
        port.connections.push_back(connection);
        connection->read();
      } else {
        simulator_->warn(fmt::format("refused a connection, since a port can have at most {}", most));
      }
      accept(port, most, connect);
    });
  }

  /// An asynchronous world ticks in real time, or as fast as it can if that is slower.
  void run_clock() {
    const std::chrono::duration<double> step(simulator_->episode().world().options().step);
    const auto due = clock_.expiry() + std::chrono::duration_cast<std::chrono::steady_clock::duration>(step);
    clock_.expires_at(std::max(due, std::chrono::steady_clock::now()));
    clock_.async_wait([this](boost::system::error_code /*error*/) {
      try {
        simulator_->follow_clock();
      } catch (const InputError& error) {
        simulator_->warn(to_string(error.diagnostic()));
      }
      run_clock();
    });
  }

  // NOLINTEND(misc-no-recursion)

  std::optional<Simulator> simulator_;  ///< It outlives the connections, which `io_` owns.
  boost::asio::io_context io_{1};
  boost::asio::steady_timer clock_{io_};
  std::optional<Port> rpc_;
  std::optional<Port> streaming_;
  std::uint64_t last_client_ = 0;
};

Server::Server(ServerOptions options, TownCache& towns)
    : listener_(std::make_unique<Listener>(std::move(options), towns)) {}
Server::~Server() = default;

std::uint16_t Server::port() const { return listener_->port(); }

std::vector<StoredEpisode> Server::run(const std::function<bool()>& stop) { return listener_->run(stop); }

}  // namespace roadtest::server
