#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <tuple>

#include "request_reader.hpp"
#include "simulator.hpp"

/// The RPCs that the server answers.
namespace roadtest::server {

/// What the server remembers of one connection to its RPC port.
struct Client {
  ClientId id{};
  std::uint16_t last_manager_port = 0;  ///< The Traffic Manager's port that it last asked about.
};

/// Carries out a request, and appends the reply to `replies`. A call that fails gets CARLA's error response.
void answer(Simulator& simulator, Client& client, const Request& request, std::string& replies);

/// True if the request would advance a synchronous world.
bool is_tick(const Request& request);

/// One call in progress.
struct Call {
  Simulator& simulator;
  Client& client;
  std::span<const Value> arguments;
  bool is_awaited = true;

  carla::Episode& episode() const { return simulator.episode(); }
  World& world() const { return episode().world(); }
};

/// The calls by name.
class CallTable {
 public:
  /// Returns the encoded result, or nothing for a call that has none.
  using Handler = std::optional<Encoded> (*)(Call&);

  /// `Function` is a lambda with no captures. Its parameters after the Call are decoded from the arguments.
  template <class Function>
  void add(std::string_view name, Function /*function*/) {
    handlers_[name] = [](Call& call) { return invoke<Function>(call, &Function::operator()); };
  }
  /// Adds calls that have no effect on a world with no screen.
  void accept(std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names) add(name, [](Call& /*call*/) {});
  }

  const std::map<std::string_view, Handler>& handlers() const { return handlers_; }

 private:
  template <class Function, class Result, class... Parameters>
  static std::optional<Encoded> invoke(Call& call,
                                       Result (Function::* /*signature*/)(Call&, Parameters...) const) {
    if (call.arguments.size() < sizeof...(Parameters)) throw WrongType();
    std::tuple<std::decay_t<Parameters>...> arguments;
    decode_fields(call.arguments, arguments);
    const auto run = [&](auto&... values) -> Result { return Function{}(call, std::move(values)...); };
    if constexpr (std::is_void_v<Result>) {
      std::apply(run, arguments);
      return std::nullopt;
    } else {
      return encoded(std::apply(run, arguments));
    }
  }

  std::map<std::string_view, Handler> handlers_;
};

const CallTable& call_table();

/// Each of these is in the file of its name.
void add_world_calls(CallTable& table);
void add_actor_calls(CallTable& table);

/// Spawns an actor that a client has described.
carla::Id spawn(Call& call, const WireDescription& description, const WireTransform& at, carla::Id parent,
                carla::Attachment attachment = carla::Attachment::rigid);

/// Where a spawn of 0.9.16, alone or in a batch, names the part of its parent to attach to.
inline constexpr std::size_t socket_argument = 4;
void require_no_socket(const Value& name);

/// CARLA's response: the result, or else an error.
struct Response {
  std::optional<Encoded> result{};
  std::optional<std::string> error{};

  Encoded encode() const;
};

/// Runs a handler, and turns what it throws into an error that names the call.
Response respond(Call& call, std::string_view name, const std::function<std::optional<Encoded>()>& work);

/// The reply to `apply_batch`, in batch.cpp.
Encoded apply_batch(Call& call);

}  // namespace roadtest::server
