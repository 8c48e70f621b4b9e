#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "descriptor.hpp"

namespace roadtest::process {

/// An anonymous file of a fixed size (see memfd_create(2)), which another process of the same user can open
/// by its path, and map. No program inherits it, and the kernel frees it when its last user ends. It is only
/// ever written here, and not mapped, so nothing that a reader does to it can harm this process.
class SharedMemory {
 public:
  /// Throws InputError if the system has no such memory to give.
  explicit SharedMemory(std::size_t size);

  const std::string& path() const { return path_; }
  std::size_t size() const { return size_; }

  /// Throws AgentFailure if the bytes cannot all be written.
  void write(std::size_t offset, std::span<const std::byte> bytes);

 private:
  Descriptor file_;
  std::size_t size_;
  std::string path_;
};

}  // namespace roadtest::process
