#pragma once

#include <concepts>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

#include <msgpack/object.hpp>
#include <msgpack/pack.hpp>

#include "structures.hpp"

/// Values to and from msgpack, as CARLA's client has them.
namespace roadtest::server {

using Value = msgpack::object;

/// Thrown for a Value that is not of the type that is wanted.
struct WrongType : std::exception {};

/// Throws WrongType unless the value is an array.
inline std::span<const Value> items_of(const Value& array) {
  if (array.type != msgpack::type::ARRAY) throw WrongType();
  return {array.via.array.ptr, array.via.array.size};
}

template <class T, template <class...> class Template>
inline constexpr bool is_instance = false;
template <template <class...> class Template, class... Parameters>
inline constexpr bool is_instance<Template<Parameters...>, Template> = true;

template <class T>
concept Structure = requires(T value) { fields(value); };
template <class T>
concept TupleLike = is_instance<T, std::tuple> || is_instance<T, std::pair>;

/// Appends values to a string.
class Encoder {
 public:
  explicit Encoder(std::string& bytes) : sink_{bytes} {}

  /// The next `size` values are the items of an array.
  void start_array(std::size_t size) { packer().pack_array(static_cast<std::uint32_t>(size)); }

  template <class T>
  void write(const T& value) {
    if constexpr (std::same_as<T, std::nullptr_t>) {
      packer().pack_nil();
    } else if constexpr (std::same_as<T, bool>) {
      value ? packer().pack_true() : packer().pack_false();
    } else if constexpr (std::integral<T> || std::is_enum_v<T>) {
      packer().pack_int64(static_cast<std::int64_t>(value));
    } else if constexpr (std::floating_point<T>) {
      packer().pack_double(value);
    } else if constexpr (std::convertible_to<T, std::string_view>) {
      const std::string_view text = value;
      packer().pack_str(static_cast<std::uint32_t>(text.size()));
      sink_.bytes += text;
    } else if constexpr (std::same_as<T, Binary>) {
      packer().pack_bin(static_cast<std::uint32_t>(value.bytes.size()));
      sink_.bytes += value.bytes;
    } else if constexpr (std::same_as<T, Encoded>) {
      sink_.bytes += value.bytes;
    } else if constexpr (is_instance<T, std::optional>) {
      value ? write(std::forward_as_tuple(true, *value)) : write(std::tuple(false));
    } else if constexpr (TupleLike<T>) {
      start_array(std::tuple_size_v<T>);
      std::apply([&](const auto&... items) { (write(items), ...); }, value);
    } else if constexpr (Structure<T>) {
      write(fields(value));
    } else {
      start_array(std::ranges::size(value));
      for (const auto& item : value) write(item);
    }
  }

 private:
  struct Sink {
    std::string& bytes;

    void write(const char* data, std::size_t size) { bytes.append(data, size); }
  };

  msgpack::packer<Sink> packer() { return {sink_}; }

  Sink sink_;
};

template <class T>
Encoded encoded(const T& value) {
  Encoded result;
  Encoder(result.bytes).write(value);
  return result;
}

template <class T>
void decode(const Value& value, T& result);

/// As in the client, fields that the array lacks keep their values, and further items are left unread.
template <class Fields>
void decode_fields(std::span<const Value> items, Fields&& fields) {
  std::size_t next = 0;
  std::apply([&](auto&... field) { ((next < items.size() ? decode(items[next++], field) : void()), ...); },
             std::forward<Fields>(fields));
}

template <std::integral Integer>
Integer decode_integer(const Value& value) {
  if (value.type == msgpack::type::POSITIVE_INTEGER && std::in_range<Integer>(value.via.u64))
    return static_cast<Integer>(value.via.u64);
  if (value.type == msgpack::type::NEGATIVE_INTEGER && std::in_range<Integer>(value.via.i64))
    return static_cast<Integer>(value.via.i64);
  throw WrongType();
}

/// Throws WrongType.
template <class T>
void decode(const Value& value, T& result) {
  using Type = msgpack::type::object_type;
  if constexpr (std::same_as<T, Value>) {
    result = value;
  } else if constexpr (std::same_as<T, bool>) {
    if (value.type != Type::BOOLEAN) throw WrongType();
    result = value.via.boolean;
  } else if constexpr (std::integral<T>) {
    result = decode_integer<T>(value);
  } else if constexpr (std::floating_point<T>) {
    const bool is_real = value.type == Type::FLOAT32 || value.type == Type::FLOAT64;
    result = is_real ? value.via.f64 : static_cast<double>(decode_integer<std::int64_t>(value));
  } else if constexpr (std::same_as<T, std::string>) {
    if (value.type != Type::STR) throw WrongType();
    result.assign(value.via.str.ptr, value.via.str.size);
  } else if constexpr (is_instance<T, std::optional>) {
    const std::span<const Value> items = items_of(value);
    result.reset();
    if (items.size() > 1) decode(items[1], result.emplace());
  } else if constexpr (TupleLike<T>) {
    decode_fields(items_of(value), result);
  } else if constexpr (Structure<T>) {
    decode_fields(items_of(value), fields(result));
  } else {
    result.clear();
    for (const Value& item : items_of(value)) decode(item, result.emplace_back());
  }
}

template <class T>
T decoded(const Value& value) {
  T result{};
  decode(value, result);
  return result;
}

}  // namespace roadtest::server
