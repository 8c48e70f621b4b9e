#include "program.hpp"

#include <array>
#include <iostream>
#include <thread>

#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include "protocol.hpp"
#include "roadtest/agents/agent.hpp"
#include "roadtest/base/log_text.hpp"
#include "roadtest/base/text.hpp"

namespace roadtest::process {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t longest_answer = std::size_t{64} * 1024;
constexpr std::size_t errors_kept = 2000;
/// How long a program may run on after its input is closed, for example to finish a log.
constexpr auto grace_period = 1s;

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

Program::Program(std::span<const std::string> command, const std::filesystem::path& folder) {
  if (command.empty() || command[0].empty())
    throw InputError("a process agent's command must name a program");
  for (const std::string& word : command) {
    if (word.find('\0') != std::string::npos) throw InputError("a command cannot hold a NUL character");
  }
  Pipe input = open_pipe();
  Pipe output = open_pipe();
  Pipe errors = open_pipe();
  supervisor_.emplace(command, folder,
                      std::array{input.reader.number(), output.writer.number(), errors.writer.number()});
  input_ = non_blocking(std::move(input.writer));
  input_reader_ = std::move(input.reader);
  output_ = non_blocking(std::move(output.reader));
  errors_ = non_blocking(std::move(errors.reader));
}

Program::~Program() {
  if (!supervisor_) return;
  input_.close();
  std::string_view nothing;
  for (const auto deadline = Clock::now() + grace_period;
       !supervisor_->ending() && Clock::now() < deadline;) {
    received_.clear();
    transfer(nothing, 1ms);
  }
  if (const std::string errors = abort(); !errors.empty()) std::cerr << for_log(errors) + '\n';
}

std::string Program::ask(std::string_view question, double timeout) {
  if (!supervisor_) throw AgentFailure("had failed before");
  const auto asked = Clock::now();
  for (;;) {
    const std::size_t before = received_.size();
    // The short timeout detects a program that has died while its children hold its pipes open.
    transfer(question, 20ms);
    if (auto answer = question.empty() ? take_line(received_) : std::nullopt) return std::move(*answer);
    if (received_.size() > longest_answer)
      throw AgentFailure(fmt::format("wrote more than {} bytes in place of one line", longest_answer));

    if (const auto how = received_.size() == before ? supervisor_->ending() : std::nullopt) {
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

std::string Program::abort() {
  // Enough reads to empty a full pipe, but bounded in case a process that cannot be killed keeps writing.
  constexpr int most_reads = 16;
  supervisor_.reset();
  for (int reads = 0; reads < most_reads && read_errors();) ++reads;
  return std::string(trimmed(last_errors_));
}

}  // namespace roadtest::process
