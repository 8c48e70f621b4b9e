#include "roadtest/cli/command_line.hpp"

#include <charconv>
#include <cstdlib>
#include <iostream>
#include <map>

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <unistd.h>

#include "command.hpp"
#include "roadtest/base/log_text.hpp"
#include "roadtest/base/overloaded.hpp"
#include "roadtest/base/overwrite.hpp"
#include "roadtest/base/text.hpp"
#include "roadtest/dsl/load.hpp"
#include "roadtest/report/text.hpp"

namespace roadtest {
namespace {

using namespace cli;

Commands all_commands() {
  Commands all;
  for (const auto group :
       {run_commands, merge_command, compare_command, audit_command, author_commands, blueprints_command,
        map_commands, trace_commands, view_command, render_command, serve_command, fuzz_scenario_command,
        fuzz_budgets_command, fuzz_maps_command, benchmark_corl_command, benchmark_routes_command}) {
    std::ranges::move(group(), std::back_inserter(all));
  }
  return all;
}

std::string group_summary(const std::string& group) {
  const std::map<std::string, std::string> summaries{
      {"map", "Describe, draw, verify and query maps"},
      {"trace", "Inspect, check, compare and replay traces and CARLA recordings"},
      {"fuzz", "Search for failing scenarios, maps and route queries, and shrink them"},
      {"benchmark", "Score an agent on CARLA's driving benchmarks"},
  };
  return summaries.at(group);
}

// Replaces CLI11's conversions, which accept -1 as 2^64 - 1, 010 as 8, and nan as a number.
void convert(const std::string& option, const std::string& text, std::uint64_t& value) {
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || stop != text.data() + text.size()) {
    throw CLI::ValidationError(option, fmt::format("expected a whole number, but found \"{}\"", text));
  }
}

void convert(const std::string& option, const std::string& text, double& value) {
  const std::optional<double> number = parse_number(text);
  if (!number) throw CLI::ValidationError(option, fmt::format("expected a number, but found \"{}\"", text));
  value = *number;
}

void convert(const std::string& /*option*/, const std::string& text, std::string& value) { value = text; }

/// The format of an output, if the option is named after it.
FileKind kind_written_by(const std::string& option) {
  if (option.ends_with("json")) return FileKind::json;
  if (option.ends_with("junit")) return FileKind::junit;
  return option.ends_with("html") ? FileKind::page : FileKind::other;
}

void convert(const std::string& option, const std::string& text, Output& value) {
  value.path = link_target(text) == link_target("/dev/stdout") ? "-" : text;
  if (value.kind == FileKind::other) value.kind = kind_written_by(option);
}

template <class Value>
void convert(const std::string& option, const std::string& text, std::optional<Value>& value) {
  convert(option, text, value.emplace());
}

/// A time, which may have a unit, as a plain number of seconds.
std::string in_seconds(const std::string& option, const std::string& text) {
  if (const std::optional<double> seconds = parse_seconds(text)) return fmt::to_string(*seconds);
  throw CLI::ValidationError(
      option, fmt::format("expected a number of seconds, or a time such as 500 ms, but found \"{}\"", text));
}

void declare(CLI::App& app, const Argument& argument) {
  const std::size_t space = argument.name.find(' ');
  const bool optional = argument.name.starts_with('[');
  const std::string name =
      optional ? argument.name.substr(1, argument.name.size() - 2) : argument.name.substr(0, space);
  const bool positional = !name.starts_with('-');
  const bool takes_path = argument.name.ends_with(" FILE") || argument.name.ends_with(" DIR");
  const auto plain = [name, takes_time = argument.name.ends_with(" SECONDS")](const std::string& text) {
    return takes_time ? in_seconds(name, text) : text;
  };
  const Overloaded add{
      [&](bool* flag) { return app.add_flag(name, *flag, argument.help); },
      [&](std::vector<std::string>* list) {
        const auto store = [list, plain](const CLI::results_t& texts) {
          list->clear();
          std::ranges::transform(texts, std::back_inserter(*list), plain);
          return true;
        };
        CLI::Option* option = app.add_option(name, store, argument.help)->take_all();
        return positional ? option->expected(-1) : option;
      },
      [&](auto* value) {
        const auto store = [name, value, takes_path, plain](const CLI::results_t& texts) {
          if (takes_path && texts.front().empty()) throw CLI::ValidationError(name, "the path is empty");
          convert(name, plain(texts.front()), *value);
          return true;
        };
        return app.add_option(name, store, argument.help);
      },
  };
  CLI::Option* option = std::visit(add, argument.target);
  option->required((positional && !optional) || argument.required);
  if (space != std::string::npos) option->type_name(argument.name.substr(space + 1));
}

CLI::App* declare(CLI::App& app, const CommandEntry& entry) {
  CLI::App* parent = &app;
  const std::size_t space = entry.path.find(' ');
  if (space != std::string::npos) {
    const std::string group = entry.path.substr(0, space);
    const auto known = app.get_subcommands([&](CLI::App* one) { return one->get_name() == group; });
    parent = known.empty()
                 ? app.add_subcommand(group, group_summary(group))->footer("Example:\n  " + entry.example)
                 : known.front();
  }
  CLI::App* command = parent->add_subcommand(entry.path.substr(space + 1), entry.summary);
  command->footer("Example:\n  " + entry.example);
  for (const Argument& argument : entry.command->arguments()) declare(*command, argument);
  return command;
}

/// The deepest command or command group that the parsed arguments selected.
const CLI::App* innermost(const CLI::App* app) {
  const std::vector<CLI::App*> chosen = app->get_subcommands();
  return chosen.empty() ? app : innermost(chosen.front());
}

int refuse_usage(const CLI::App& app, const CLI::ParseError& error, const Console& console) {
  const CLI::App& command = *innermost(&app);
  std::string message = error.what();
  if (const std::vector<std::string> extras = command.remaining(); !extras.empty()) {
    std::vector<std::string> known;
    for (const CLI::Option* option : command.get_options()) known.push_back(option->get_name());
    for (const CLI::App* inner : command.get_subcommands({})) known.push_back(inner->get_name());
    message =
        fmt::format("unknown argument \"{}\"{}", extras.front(), near_suggestion(extras.front(), known));
  }
  std::string path = command.get_name();
  for (const CLI::App* outer = command.get_parent(); outer != nullptr; outer = outer->get_parent()) {
    path.insert(0, outer->get_name() + " ");
  }
  console.err << printable(fmt::format("{0}: {1}\nTry {0} --help\n", path, message));
  return bad_input;
}

/// Throws InputError if an output that the arguments name would destroy a file, or cannot be written.
void claim_files(Command& command) {
  FileClaims& claims = command.claims();
  std::vector<const Output*> outputs;
  for (const Argument& argument : command.arguments()) {
    const bool is_input = argument.names_input || !argument.name.starts_with('-');
    const auto add_input = [&](const std::string& file) {
      std::error_code ignored;  // A map may be given by its name, which is no file.
      if (is_input && std::filesystem::exists(file, ignored)) claims.add_input(file);
    };
    const Overloaded claim{
        [&](std::string* file) { add_input(*file); },
        [&](std::vector<std::string>* files) { std::ranges::for_each(*files, add_input); },
        [&](Output* output) {
          if (!output->wanted()) return;
          claims.add_output(argument.name.substr(0, argument.name.find_first_of(", ")), output->path);
          outputs.push_back(output);
        },
        [](auto* /*other*/) {},
    };
    std::visit(claim, argument.target);
  }
  for (const Output* output : outputs) output->check();
}

int run_guarded(Command& command, const Console& console) {
  try {
    claim_files(command);
    const int status = command.run(console);
    if (console.out.flush()) return status;
    console.err << "roadtest: cannot write to standard output\n";
  } catch (const InputError& error) {
    const bool placed = !error.diagnostic().where.file.empty();
    console.err << (placed ? "" : "roadtest: ") << for_log(to_string(error.diagnostic())) << '\n';
  } catch (const std::bad_alloc&) {
    console.err << "roadtest: out of memory\n";
  } catch (const std::exception& error) {
    console.err << "roadtest: " << for_log(error.what()) << '\n';
  }
  return bad_input;
}

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace

Console Console::of_process() {
  const bool capable = environment("TERM") != "dumb";
  return {.in = std::cin,
          .out = std::cout,
          .err = std::cerr,
          .colour = capable && isatty(STDOUT_FILENO) != 0 && environment("NO_COLOR").empty(),
          .progress = capable && isatty(STDERR_FILENO) != 0,
          .github_actions = environment("GITHUB_ACTIONS") == "true"};
}

int run_command_line(const std::vector<std::string>& arguments, const Console& console) {
  CLI::App app(
      "Scenario tests for driving agents. Exit status: 0 all passed, 1 something failed, 2 bad input.",
      "roadtest");
  app.set_version_flag("--version", "roadtest " ROADTEST_VERSION);
  app.require_subcommand(0, 1);
  app.footer("Example:\n  roadtest init && roadtest run .");
  const Commands commands = all_commands();
  std::map<const CLI::App*, Command*> declared;
  for (const CommandEntry& entry : commands) declared[declare(app, entry)] = entry.command.get();

  try {
    app.parse(std::vector<std::string>(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::Success& request) {
    return app.exit(request, console.out, console.err);
  } catch (const CLI::ParseError& error) {
    return refuse_usage(app, error, console);
  }
  if (const auto chosen = declared.find(innermost(&app)); chosen != declared.end())
    return run_guarded(*chosen->second, console);
  console.err << app.help();
  return bad_input;
}

}  // namespace roadtest
