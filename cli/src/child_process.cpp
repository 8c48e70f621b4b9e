#include "child_process.hpp"

#include <csignal>
#include <system_error>
#include <utility>

#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "roadtest/base/diagnostic.hpp"

namespace roadtest::cli {

ChildProcess::ChildProcess(std::vector<std::string> command, std::string variable,
                           bool prints_to_standard_error)
    : program_(command.front()) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  const std::string name = variable.substr(0, variable.find('=') + 1);
  std::vector<char*> environment{variable.data()};
  for (char* const* entry = environ; *entry != nullptr; ++entry) {
    if (!std::string_view(*entry).starts_with(name)) environment.push_back(*entry);
  }
  environment.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (prints_to_standard_error) posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  const int error =
      posix_spawnp(&pid_, program_.c_str(), &actions, nullptr, arguments.data(), environment.data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0)
    throw InputError(fmt::format("cannot run {}: {}", program_, std::generic_category().message(error)));
}

ChildProcess::~ChildProcess() {
  if (has_ended()) return;
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

bool ChildProcess::has_ended() {
  // The status of a child that cannot be waited for is unknown, which is no success.
  int status = W_EXITCODE(EXIT_FAILURE, 0);
  if (!status_ && waitpid(pid_, &status, WNOHANG) != 0) status_ = status;
  return status_.has_value();
}

void ChildProcess::urge_to_end() {
  constexpr std::chrono::seconds grace{2};
  const auto now = std::chrono::steady_clock::now();
  if (!urged_since_) urged_since_ = now;
  const int signal = now > *urged_since_ + 3 * grace ? SIGKILL : now > *urged_since_ + grace ? SIGTERM : 0;
  if (std::exchange(last_signal_, signal) != signal && !has_ended()) kill(pid_, signal);
}

std::optional<std::string> ChildProcess::failure() const {
  const int status = status_.value_or(0);
  if (WIFSIGNALED(status)) return fmt::format("{} was ended by signal {}", program_, WTERMSIG(status));
  if (WEXITSTATUS(status) != 0) return fmt::format("{} exited with status {}", program_, WEXITSTATUS(status));
  if (urged_since_) return program_ + " was interrupted";
  return std::nullopt;
}

}  // namespace roadtest::cli
