#pragma once

#include <optional>
#include <span>
#include <stdexcept>
#include <string>

#include <msgpack/unpack.hpp>

#include "codec.hpp"

namespace roadtest::server {

/// Thrown for bytes that are not a request, or too large a one. Nothing after them can be read.
class BadMessage : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Request {
  msgpack::object_handle storage;
  std::uint32_t id = 0;
  std::string name;
  bool is_awaited = true;  ///< False if the client will never look at the reply.
  std::span<const Value> arguments;
};

/// True for the calls with which CARLA's client starts to follow an episode.
inline bool starts_subscription(const Request& request) {
  return request.name == "version" || request.name == "get_episode_info";
}

/// Splits a connection's bytes into requests.
class RequestReader {
 public:
  RequestReader();

  /// Room for the next bytes. Tell `commit` how many were put there.
  std::span<char> buffer();
  void commit(std::size_t count);
  /// The next request, once all its bytes are here. Throws BadMessage.
  std::optional<Request> next();

 private:
  msgpack::unpacker unpacker_;
  std::size_t parsed_bytes_ = 0;     ///< Of the request that is being read.
  std::size_t structure_bytes_ = 0;  ///< The same, without most of each long text.
};

}  // namespace roadtest::server
