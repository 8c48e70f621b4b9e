#pragma once

#include <utility>

namespace roadtest::process {

/// Owns one file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() { close(); }

  /// The descriptor's number; negative once closed, which makes `poll` skip it.
  int number() const { return number_; }
  bool is_open() const { return number_ >= 0; }
  void close();

 private:
  int number_ = -1;
};

struct Pipe {
  Descriptor reader;
  Descriptor writer;
};

/// Opens a pipe that is close-on-exec from the start, so that no program started by another thread inherits
/// it.
Pipe open_pipe();

Descriptor non_blocking(Descriptor descriptor);

}  // namespace roadtest::process
