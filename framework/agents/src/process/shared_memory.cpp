#include "shared_memory.hpp"

#include <cerrno>
#include <filesystem>
#include <system_error>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include "roadtest/agents/agent.hpp"
#include "roadtest/base/diagnostic.hpp"

namespace roadtest::process {

SharedMemory::SharedMemory(std::size_t size)
    : file_(memfd_create("roadtest-sensors", MFD_CLOEXEC | MFD_ALLOW_SEALING)), size_(size) {
  const bool is_made = file_.is_open() && ftruncate(file_.number(), static_cast<off_t>(size)) == 0 &&
                       fcntl(file_.number(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0;
  std::error_code error(is_made ? 0 : errno, std::generic_category());
  // The number under which /proc lists this process is not `getpid()` in every PID namespace.
  const std::string process = error ? "" : std::filesystem::read_symlink("/proc/self", error).string();
  if (error)
    throw InputError(fmt::format("cannot share {} bytes of memory with an agent: {}", size, error.message()));
  path_ = fmt::format("/proc/{}/fd/{}", process, file_.number());
}

void SharedMemory::write(std::size_t offset, std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t count = pwrite(file_.number(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (count < 0 && errno == EINTR) continue;
    if (count < 0)
      throw AgentFailure("could not be given its readings: " + std::generic_category().message(errno));
    offset += count;
    bytes = bytes.subspan(count);
  }
}

}  // namespace roadtest::process
