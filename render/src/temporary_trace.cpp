#include "temporary_trace.hpp"

#include <cerrno>
#include <cstdlib>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

namespace roadtest::render {
namespace {

int create_nameless_file() {
  std::error_code error;
  std::string name = std::filesystem::temp_directory_path(error) / "roadtest.XXXXXX";
  const int descriptor = error ? -1 : mkostemp(name.data(), O_CLOEXEC);
  if (descriptor < 0) {
    throw InputError(
        fmt::format("cannot keep the frames in a temporary file: {}; set TMPDIR to a writable folder",
                    error ? error.message() : std::generic_category().message(errno)));
  }
  unlink(name.c_str());
  return descriptor;
}

}  // namespace

TemporaryTrace::TemporaryTrace() : descriptor_(create_nameless_file()) {}
TemporaryTrace::~TemporaryTrace() { close(descriptor_); }

void TemporaryTrace::write(const Frame& frame) {
  if (!writer_) writer_ = create_trace(path(), {});
  writer_->write(frame);
}

std::unique_ptr<TraceReader> TemporaryTrace::open() {
  try {
    if (writer_) std::exchange(writer_, nullptr)->finish();
  } catch (const InputError& error) {
    throw InputError({.file = "a temporary file under TMPDIR"}, error.diagnostic().message);
  }
  return open_trace(path());
}

std::filesystem::path TemporaryTrace::path() const { return fmt::format("/proc/self/fd/{}", descriptor_); }

}  // namespace roadtest::render
