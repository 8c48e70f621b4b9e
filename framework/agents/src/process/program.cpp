#include "program.hpp"

#include <array>
#include <cerrno>
#include <csignal>
#include <iostream>
#include <system_error>
#include <thread>
#include <vector>

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "protocol.hpp"
#include "roadtest/agents/agent.hpp"
#include "roadtest/base/text.hpp"

namespace roadtest::process {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t longest_answer = std::size_t{64} * 1024;
constexpr std::size_t errors_kept = 2000;
/// How long a program may run on after its input is closed, for example to finish a log.
constexpr auto grace_period = 1s;
constexpr int parent_pipe_number = 3;

struct Pipe {
  Descriptor reader;
  Descriptor writer;
};

/// Opens a pipe that is close-on-exec from the start, so that no program started by another thread inherits
/// it.
Pipe open_pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category(), "pipe");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

Descriptor non_blocking(Descriptor descriptor) {
  fcntl(descriptor.number(), F_SETFL, O_NONBLOCK);
  return descriptor;
}

/// Starts a program in a new process group, with `descriptors` as its file descriptors 0 to 3.
pid_t spawn(std::span<const std::string> command, const std::filesystem::path& folder,
            const std::array<int, parent_pipe_number + 1>& descriptors) {
  std::vector<std::string> words(command.begin(), command.end());
  std::vector<char*> arguments(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int i = 0; i <= parent_pipe_number; ++i) posix_spawn_file_actions_adddup2(&actions, descriptors[i], i);
#if defined(__GLIBC__) && __GLIBC_MINOR__ >= 34
  posix_spawn_file_actions_addclosefrom_np(&actions, parent_pipe_number + 1);
#endif
  if (!folder.empty()) posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());

  // The child must not inherit the signals that this thread blocks, or that a host such as Python ignores.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  pid_t id = 0;
  const int error = posix_spawnp(&id, arguments[0], &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error == 0) return id;

  const bool shell_line = command.size() == 1 && command[0].find(' ') != std::string::npos;
  throw InputError(
      fmt::format("cannot run \"{}\"{}: {}{}", command[0], folder.empty() ? "" : " in " + folder.string(),
                  std::generic_category().message(error),
                  shell_line ? "; no shell reads the command, so list its words one by one" : ""));
}

/// Makes the kernel kill a process group when the pipe's write end closes, as it does however the parent
/// dies.
void kill_on_close([[maybe_unused]] const Descriptor& reader, [[maybe_unused]] pid_t group) {
#ifdef F_SETSIG
  fcntl(reader.number(), F_SETOWN, -group);
  fcntl(reader.number(), F_SETSIG, SIGKILL);
  fcntl(reader.number(), F_SETFL, O_ASYNC);
#endif
}

/// Appends the pipe's waiting bytes to `text`, and closes the pipe at end of file. Returns true if it read
/// any.
bool read_into(std::string& text, Descriptor& pipe) {
  std::array<char, 8192> buffer;
  const ssize_t count = read(pipe.number(), buffer.data(), buffer.size());
  if (count > 0) text.append(buffer.data(), count);
  if (count == 0) pipe.close();
  return count > 0;
}

/// Removes and returns the first complete non-blank line of `text`. The rest waits for the next tick, so that
/// an unexpected line fails on the same tick however soon it arrives.
std::optional<std::string> take_line(std::string& text) {
  const std::size_t start = text.find_first_not_of(" \t\r\n");
  const std::size_t end = text.find('\n', start);
  if (end == std::string::npos) return std::nullopt;
  std::string line(trimmed(std::string_view(text).substr(start, end - start)));
  text.erase(0, end + 1);
  // A second answer would put every later one a tick behind.
  if (line.starts_with('{') && trimmed(text).starts_with('{'))
    throw AgentFailure("wrote more than one line for one tick; anything else belongs on standard error");
  return line;
}

}  // namespace

void Descriptor::close() {
  if (is_open()) ::close(std::exchange(number_, -1));
}

Program::Program(std::span<const std::string> command, const std::filesystem::path& folder) {
  if (command.empty() || command[0].empty())
    throw InputError("a process agent's command must name a program");
  for (const std::string& word : command) {
    if (word.find('\0') != std::string::npos) throw InputError("a command cannot hold a NUL character");
  }
  Pipe input = open_pipe();
  Pipe output = open_pipe();
  Pipe errors = open_pipe();
  Pipe parent_pipe = open_pipe();
  id_ = spawn(
      command, folder,
      {input.reader.number(), output.writer.number(), errors.writer.number(), parent_pipe.reader.number()});
  kill_on_close(parent_pipe.reader, id_);
  input_ = non_blocking(std::move(input.writer));
  input_reader_ = std::move(input.reader);
  output_ = non_blocking(std::move(output.reader));
  errors_ = non_blocking(std::move(errors.reader));
  parent_pipe_ = std::move(parent_pipe.writer);
}

Program::~Program() {
  input_.close();
  std::string_view nothing;
  for (const auto deadline = Clock::now() + grace_period; !exit_status() && Clock::now() < deadline;) {
    received_.clear();
    transfer(nothing, 1ms);
  }
  if (id_ == 0) return;
  if (const std::string errors = abort(); !errors.empty()) std::cerr << printable(errors) + '\n';
}

std::string Program::ask(std::string_view question, double timeout) {
  if (id_ == 0) throw AgentFailure("had failed before");
  const auto asked = Clock::now();
  for (;;) {
    const std::size_t before = received_.size();
    // The short timeout detects a program that has died while its children hold its pipes open.
    transfer(question, 20ms);
    if (auto answer = question.empty() ? take_line(received_) : std::nullopt) return std::move(*answer);
    if (received_.size() > longest_answer)
      throw AgentFailure(fmt::format("wrote more than {} bytes in place of one line", longest_answer));

    if (const auto how = received_.size() == before ? exit_status() : std::nullopt) {
      // The program may have answered just before it ended.
      if (!read_into(received_, output_)) throw AgentFailure(*how + " without answering");
    }
    if (std::chrono::duration<double>(Clock::now() - asked).count() > timeout) {
      throw AgentFailure(fmt::format(
          "gave no answer within {} s; it must end each answer with a newline, and flush it", timeout));
    }
  }
}

void Program::transfer(std::string_view& unsent, std::chrono::milliseconds max_wait) {
  if (!unsent.empty()) {
    const ssize_t count = write(input_.number(), unsent.data(), unsent.size());
    if (count > 0) unsent.remove_prefix(count);
    if (unsent.empty() && spin_for_output()) return;
  }
  std::array<pollfd, 3> pipes{{{output_.number(), POLLIN, 0},
                               {errors_.number(), POLLIN, 0},
                               {unsent.empty() ? -1 : input_.number(), POLLOUT, 0}}};
  if (poll(pipes.data(), pipes.size(), static_cast<int>(max_wait.count())) <= 0) return;
  if (pipes[0].revents != 0) read_into(received_, output_);
  if (pipes[1].revents != 0) read_errors();
}

/// Sleeping in `poll` and waking takes as long as a quick program's answer, so spinning is faster. For a slow
/// program or a busy machine it is wasted, so each miss starts a back-off that keeps the waste to a
/// twentieth.
bool Program::spin_for_output() {
  constexpr auto longest_spin = 300us;
  constexpr int back_off_factor = 20;
  const auto start = Clock::now();
  if (start < back_off_until_) return false;
  for (auto now = start;; now = Clock::now()) {
    if (now - start > longest_spin) {
      back_off_until_ = now + back_off_factor * (now - start);
      return false;
    }
    if (read_into(received_, output_)) return true;
    std::this_thread::yield();
  }
}

bool Program::read_errors() {
  const bool any = read_into(last_errors_, errors_);
  if (last_errors_.size() > errors_kept) {
    const std::size_t cut = last_errors_.size() - errors_kept;
    const std::size_t line_end = last_errors_.find('\n', cut);
    last_errors_.replace(0, line_end < last_errors_.size() - 1 ? line_end : cut, "...");
  }
  return any;
}

std::optional<std::string> Program::exit_status() const {
  siginfo_t info{};
  if (id_ == 0 || waitid(P_PID, id_, &info, WEXITED | WNOHANG | WNOWAIT) != 0) return "ended";
  if (info.si_pid == 0) return std::nullopt;
  return fmt::format("{} {}", info.si_code == CLD_EXITED ? "exited with status" : "was killed by signal",
                     info.si_status);
}

std::string Program::abort() {
  // Enough reads to empty a full pipe, but bounded in case a process outside the group keeps writing.
  constexpr int most_reads = 16;
  kill();
  for (int reads = 0; reads < most_reads && read_errors();) ++reads;
  return std::string(trimmed(last_errors_));
}

void Program::kill() {
  if (id_ == 0) return;
  ::kill(-id_, SIGKILL);
  ::kill(id_, SIGKILL);  // The program may have left its process group.
  while (waitpid(id_, nullptr, 0) < 0 && errno == EINTR) {
  }
  id_ = 0;
}

}  // namespace roadtest::process
