#include "calls.hpp"

#include <fmt/core.h>

namespace roadtest::server {
namespace {

constexpr int reply_type = 1;

std::optional<Encoded> carry_out(Call& call, const std::string& name) {
  const auto& handlers = call_table().handlers();
  const auto found = handlers.find(name);
  if (found == handlers.end()) throw carla::Unsupported("roadtest does not serve this call");
  return found->second(call);
}

}  // namespace

const CallTable& call_table() {
  static const CallTable table = [] {
    CallTable all;
    add_world_calls(all);
    add_actor_calls(all);
    return all;
  }();
  return table;
}

Encoded Response::encode() const {
  if (error) return encoded(std::make_tuple(std::tuple(0, std::make_tuple(*error))));
  if (result) return encoded(std::make_tuple(std::forward_as_tuple(1, *result)));
  return encoded(std::make_tuple(std::tuple(false)));
}

Response respond(Call& call, std::string_view name, const std::function<std::optional<Encoded>()>& work) {
  const auto refuse = [&](const std::string& reason, bool is_lost) {
    if (is_lost) call.simulator.report_failure(std::string(name), reason);
    return Response{.error = fmt::format("{}: {}", name, reason)};
  };
  try {
    return {work()};
  } catch (const carla::Refused& error) {
    // CARLA refuses these too, and clients often send them: a Traffic Manager may steer a car that is gone.
    return refuse(error.diagnostic().message, false);
  } catch (const InputError& error) {
    return refuse(to_string(error.diagnostic()), !call.is_awaited);
  } catch (const WrongType&) {
    return refuse("these are not the call's arguments", !call.is_awaited);
  } catch (const std::filesystem::filesystem_error& error) {
    return refuse(error.what(), !call.is_awaited);
  }
}

bool is_tick(const Request& request) {
  const auto is_true = [](const Value& value) {
    return value.type == msgpack::type::BOOLEAN && value.via.boolean;
  };
  return request.name == "tick_cue" ||
         (request.name == "apply_batch" && request.arguments.size() > 1 && is_true(request.arguments[1]));
}

void answer(Simulator& simulator, Client& client, const Request& request, std::string& replies) {
  Call call{simulator, client, request.arguments, request.is_awaited};
  if (!starts_subscription(request)) simulator.resume_states(client.id);
  const bool is_batch = request.name == "apply_batch";
  const Response response = respond(
      call, request.name, [&] { return is_batch ? apply_batch(call) : carry_out(call, request.name); });
  // A batch's reply is its commands' responses alone.
  const Encoded body = is_batch && response.result ? *response.result : response.encode();
  Encoder(replies).write(std::forward_as_tuple(reply_type, request.id, nullptr, body));
  for (const std::string& warning : simulator.episode().take_warnings()) simulator.warn(warning);
}

}  // namespace roadtest::server
