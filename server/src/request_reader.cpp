#include "request_reader.hpp"

#include <algorithm>

namespace roadtest::server {
namespace {

constexpr std::size_t read_size = 64U << 10U;
constexpr std::size_t largest_request = 128U << 20U;
/// Each value takes 24 bytes of memory, and may be one byte on the wire.
constexpr std::size_t largest_structure = 4U << 20U;
constexpr std::size_t longest_array = 1U << 16U;
constexpr std::size_t deepest_nesting = 32;
constexpr std::size_t longest_name = 100;

Request request_of(msgpack::object_handle message) try {
  const std::span<const Value> parts = items_of(message.get());
  if (parts.size() != 4 || decoded<int>(parts[0]) != 0) throw WrongType();
  Request request{.id = decoded<std::uint32_t>(parts[1]), .name = decoded<std::string>(parts[2])};
  const std::span<const Value> parameters = items_of(parts[3]);
  if (parameters.empty() || request.name.size() > longest_name) throw WrongType();
  request.is_awaited = !std::get<bool>(decoded<std::tuple<bool>>(parameters.front()));
  request.arguments = parameters.subspan(1);
  request.storage = std::move(message);
  return request;
} catch (const WrongType&) {
  throw BadMessage("it sent a message that is not one of CARLA's requests");
}

}  // namespace

RequestReader::RequestReader()
    : unpacker_(
          [](msgpack::type::object_type, std::size_t, void*) { return true; }, nullptr, read_size,
          msgpack::unpack_limit(longest_array, 0, largest_request, largest_request, 0, deepest_nesting)) {}

std::span<char> RequestReader::buffer() {
  unpacker_.reserve_buffer(read_size);
  return {unpacker_.buffer(), read_size};
}

void RequestReader::commit(std::size_t count) { unpacker_.buffer_consumed(count); }

std::optional<Request> RequestReader::next() try {
  const std::size_t unparsed_before = unpacker_.nonparsed_size();
  if (msgpack::object_handle message; unpacker_.next(message)) {
    parsed_bytes_ = structure_bytes_ = 0;
    return request_of(std::move(message));
  }
  // A text is parsed only once it is whole, so a step of more than one read is mostly text.
  const std::size_t progress = unparsed_before - unpacker_.nonparsed_size();
  parsed_bytes_ += progress;
  structure_bytes_ += std::min(progress, read_size);
  if (parsed_bytes_ + unpacker_.nonparsed_size() > largest_request || structure_bytes_ > largest_structure)
    throw msgpack::size_overflow("");
  return std::nullopt;
} catch (const msgpack::size_overflow&) {
  throw BadMessage("it sent a message past the limits on a request");
} catch (const msgpack::unpack_error&) {
  throw BadMessage("it sent bytes that are not msgpack");
}

}  // namespace roadtest::server
