#include "roadtest/cli/interruption.hpp"

#include <atomic>

namespace roadtest::cli {
namespace {

/// Global, because a signal handler can reach nothing else.
std::atomic<bool> signal_received = false;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

}  // namespace

Interruption::Interruption(std::optional<double> seconds) : seconds_(seconds) {
  signal_received = false;
  struct sigaction action{};
  action.sa_handler = [](int /*signal*/) { signal_received = true; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  sigaction(SIGINT, &action, &on_interrupt_);
  sigaction(SIGTERM, &action, &on_terminate_);
}

Interruption::~Interruption() {
  sigaction(SIGINT, &on_interrupt_, nullptr);
  sigaction(SIGTERM, &on_terminate_, nullptr);
}

bool Interruption::due() const {
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - started_;
  return signal_received || (seconds_ && elapsed.count() >= *seconds_);
}

}  // namespace roadtest::cli
