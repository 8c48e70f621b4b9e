#include "fingerprint.hpp"

#include "bytes.hpp"

namespace roadtest::fingerprint {

void add(Lanes& lanes, std::string_view bytes) {
  constexpr std::size_t stride = sizeof(Lanes);
  Lanes state = lanes;
  const auto add_stride = [&](const char* at) {
    add(state, load<std::uint64_t>(at), load<std::uint64_t>(at + 8), load<std::uint64_t>(at + 16),
        load<std::uint64_t>(at + 24));
  };
  state[0] = mixed(state[0], bytes.size());
  for (; bytes.size() >= stride; bytes.remove_prefix(stride)) add_stride(&bytes.front());
  std::array<char, stride> tail{};
  bytes.copy(tail.data(), stride);
  add_stride(tail.data());
  lanes = state;
}

std::uint64_t digest(const Lanes& lanes) {
  std::uint64_t value = 0;
  for (const std::uint64_t lane : lanes) value = mixed(mixed(value, lane), 0);
  return value ^ (value >> 32);
}

}  // namespace roadtest::fingerprint
