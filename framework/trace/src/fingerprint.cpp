#include "fingerprint.hpp"

#include "bytes.hpp"

namespace roadtest::fingerprint {

void add(Accumulators& state, std::string_view bytes) {
  constexpr std::size_t stride = sizeof(Accumulators);
  Accumulators local = state;
  const auto add_stride = [&](const char* at) {
    add(local, load<std::uint64_t>(at), load<std::uint64_t>(at + 8), load<std::uint64_t>(at + 16),
        load<std::uint64_t>(at + 24));
  };
  local[0] = mixed(local[0], bytes.size());
  for (; bytes.size() >= stride; bytes.remove_prefix(stride)) add_stride(&bytes.front());
  std::array<char, stride> tail{};
  bytes.copy(tail.data(), stride);
  add_stride(tail.data());
  state = local;
}

std::uint64_t digest(const Accumulators& state) {
  std::uint64_t value = 0;
  for (const std::uint64_t accumulator : state) value = mixed(mixed(value, accumulator), 0);
  return value ^ (value >> 32);
}

}  // namespace roadtest::fingerprint
