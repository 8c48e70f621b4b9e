// Any bytes on the server's RPC port must be refused, or get replies that are msgpack.

#include <algorithm>

#include "calls.hpp"
#include "roadtest/map/generators.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer calls it.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace roadtest;
  using namespace roadtest::server;
  static TownCache towns;
  static const std::shared_ptr<const Town> town =
      towns.generate("street", [] { return to_opendrive(StreetOptions{.length = 60, .lights = true}); });
  Simulator simulator({.town = town, .map_name = "street"}, towns, 0);
  Client client;
  RequestReader reader;
  try {
    for (std::string_view rest(data, size); !rest.empty();) {
      constexpr std::size_t packet_size = 100;
      const std::size_t count = rest.copy(reader.buffer().data(), packet_size);
      reader.commit(count);
      rest.remove_prefix(count);
      while (const std::optional<Request> request = reader.next()) {
        std::string reply;
        answer(simulator, client, *request, reply);
        if (items_of(msgpack::unpack(reply.data(), reply.size()).get()).size() != 4) std::abort();
      }
    }
  } catch (const BadMessage&) {
    simulator.forget(client.id);
  }
  simulator.finish();
  return 0;
}
