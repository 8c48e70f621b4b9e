#include "supervisor.hpp"

#include <cerrno>
#include <csignal>
#include <string_view>
#include <system_error>
#include <vector>

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "roadtest/base/diagnostic.hpp"

namespace roadtest::process {
namespace {

constexpr int lifeline_in_program = 3;

/// The arguments of `posix_spawn`. They are made before the fork, after which a host with threads must not
/// allocate.
class Launch {
 public:
  /// The program gets a new process group, and `descriptors` as its file descriptors 0 to 3.
  Launch(std::span<const std::string> command, const std::filesystem::path& folder,
         const std::array<int, lifeline_in_program + 1>& descriptors)
      : words_(command.begin(), command.end()), arguments_(words_.size() + 1) {
    for (std::size_t i = 0; i < words_.size(); ++i) arguments_[i] = words_[i].data();

    posix_spawn_file_actions_init(&actions_);
    for (int i = 0; i <= lifeline_in_program; ++i)
      posix_spawn_file_actions_adddup2(&actions_, descriptors[i], i);
    posix_spawn_file_actions_addclosefrom_np(&actions_, lifeline_in_program + 1);
    if (!folder.empty()) posix_spawn_file_actions_addchdir_np(&actions_, folder.c_str());

    // The program must not inherit the signals that its parent blocks, or that a host such as Python ignores.
    posix_spawnattr_init(&attributes_);
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes_, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes_, &signals);
    posix_spawnattr_setflags(&attributes_,
                             POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  }
  ~Launch() {
    posix_spawnattr_destroy(&attributes_);
    posix_spawn_file_actions_destroy(&actions_);
  }
  Launch(const Launch&) = delete;
  Launch& operator=(const Launch&) = delete;

  /// Returns 0, or an error number.
  int start(pid_t& id) const {
    return posix_spawnp(&id, arguments_[0], &actions_, &attributes_, arguments_.data(), environ);
  }

 private:
  std::vector<std::string> words_;
  std::vector<char*> arguments_;
  posix_spawn_file_actions_t actions_{};
  posix_spawnattr_t attributes_{};
};

/// Makes the kernel kill a process group when the pipe's write end closes, even if the supervisor is killed
/// too.
void kill_on_close(int reader, pid_t group) {
  fcntl(reader, F_SETOWN, -group);
  fcntl(reader, F_SETSIG, SIGKILL);
  fcntl(reader, F_SETFL, O_ASYNC);
}

void report_number(int pipe, int number) {
  [[maybe_unused]] const ssize_t written = write(pipe, &number, sizeof number);  // The host may be dead.
}

/// Kills this process's children, as many as fit one read, and returns how many.
int kill_children() {
  std::array<char, 4096> list{};
  const Descriptor file(open("/proc/thread-self/children", O_RDONLY));
  const ssize_t size = read(file.number(), list.data(), list.size());
  int killed = 0;
  pid_t child = 0;
  for (const char letter : std::string_view(list.data(), size > 0 ? size : 0)) {
    if (letter != ' ') {
      child = (10 * child) + (letter - '0');
    } else if (::kill(std::exchange(child, 0), SIGKILL) == 0) {
      ++killed;
    }
  }
  return killed;
}

/// Reaps children and reports the program's wait status, until SIGTERM comes or the lifeline closes.
void watch(pid_t program, int lifeline, int reports) {
  sigset_t awaited;
  sigemptyset(&awaited);
  sigaddset(&awaited, SIGCHLD);
  sigaddset(&awaited, SIGTERM);
  const Descriptor signals(signalfd(-1, &awaited, 0));
  std::array<pollfd, 2> sources{{{lifeline, POLLIN, 0}, {signals.number(), POLLIN, 0}}};
  while (poll(sources.data(), sources.size(), -1) > 0 && sources[0].revents == 0) {
    signalfd_siginfo received{};
    if (read(signals.number(), &received, sizeof received) < 0 || received.ssi_signo == SIGTERM) return;
    int status = 0;
    for (pid_t child = 0; (child = waitpid(-1, &status, WNOHANG)) > 0;) {
      if (child == program) report_number(reports, status);
    }
  }
}

/// The whole life of the forked process.
[[noreturn]] void supervise(const Launch& launch, int lifeline, int reports) {
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, nullptr);
  std::signal(SIGCHLD, SIG_DFL);
  setpgid(0, 0);  // A signal to the host's process group must leave this process to clean up.
  prctl(PR_SET_NAME, "supervisor");
  prctl(PR_SET_CHILD_SUBREAPER, 1);

  pid_t program = 0;
  const int error = launch.start(program);
  if (error == 0) kill_on_close(lifeline, program);
  // A copy of any other descriptor would keep one of the host's pipes from closing.
  dup2(lifeline, STDIN_FILENO);
  dup2(reports, STDOUT_FILENO);
  closefrom(STDERR_FILENO);
  report_number(STDOUT_FILENO, error);
  if (error == 0) watch(program, STDIN_FILENO, STDOUT_FILENO);

  // The children of a killed process become this one's, so each round reaches one generation further.
  while (const int killed = kill_children()) {
    for (int i = 0; i < killed; ++i) waitpid(-1, nullptr, 0);
  }
  _exit(0);
}

}  // namespace

Supervisor::Supervisor(std::span<const std::string> command, const std::filesystem::path& folder,
                       const std::array<int, 3>& streams) {
  Pipe lifeline = open_pipe();
  Pipe reports = open_pipe();
  const Launch launch(command, folder, {streams[0], streams[1], streams[2], lifeline.reader.number()});
  id_ = fork();
  if (id_ < 0) throw std::system_error(errno, std::generic_category(), "fork");
  if (id_ == 0) supervise(launch, lifeline.reader.number(), reports.writer.number());
  lifeline_ = std::move(lifeline.writer);
  reports.writer.close();

  int error = ECHILD;
  while (read(reports.reader.number(), &error, sizeof error) < 0 && errno == EINTR) {
  }
  reports_ = non_blocking(std::move(reports.reader));
  if (error == 0) return;

  kill();
  const bool shell_line = command.size() == 1 && command[0].find(' ') != std::string::npos;
  throw InputError(
      fmt::format("cannot run \"{}\"{}: {}{}", command[0], folder.empty() ? "" : " in " + folder.string(),
                  std::generic_category().message(error),
                  shell_line ? "; no shell reads the command, so list its words one by one" : ""));
}

const std::optional<std::string>& Supervisor::ending() {
  if (ending_) return ending_;
  int status = 0;
  const ssize_t size = read(reports_.number(), &status, sizeof status);
  if (size == 0) ending_ = "ended";
  if (size > 0) {
    ending_ = WIFEXITED(status) ? fmt::format("exited with status {}", WEXITSTATUS(status))
                                : fmt::format("was killed by signal {}", WTERMSIG(status));
  }
  return ending_;
}

void Supervisor::kill() {
  lifeline_.close();
  ::kill(id_, SIGTERM);  // A fork of the host may hold the lifeline open.
  while (waitpid(id_, nullptr, 0) < 0 && errno == EINTR) {
  }
}

}  // namespace roadtest::process
