#include <map>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "agent_folder.hpp"
#include "roadtest/agents/process_agent.hpp"
#include "roadtest/base/text.hpp"
#include "vocabulary/definitions.hpp"
#include "vocabulary/scalars.hpp"

namespace roadtest::dsl {
namespace {

namespace fs = std::filesystem;

constexpr Interval timeouts{.min = 0, .max = 86'400, .above_min = true};
constexpr std::string_view folder_help =
    "Where the agent's files are looked for, and where it runs. By default, the folder of the file that "
    "names it; for `--agent`, the present folder.";

/// Rejects a program that a scenario file names unless the user passed `--allow-exec`: files may be
/// untrusted.
void require_allow_exec(const Node& program, Context& context) {
  context.runs_programs = true;
  if (context.options.allow_exec || program.origin.source->is_option()) return;
  program.refuse("this scenario runs a program; pass --allow-exec if you trust it");
}

bool is_file(const fs::path& path, const Context& context) {
  std::error_code ignored;
  return context.options.files.has_copy(path) || fs::is_regular_file(path, ignored);
}

/// Decodes a word of a command. One that names a file is registered as an input of the scenario, and leads to
/// that file from the agent's folder. A program named by an absolute path belongs to the machine, and is left
/// alone.
std::string read_word(const Node& word, const Node& command, const Context& context) {
  std::string written = read_text(word);
  const bool absolute = fs::path(written).is_absolute();
  const bool elsewhere = comes_from_elsewhere(word, command);
  const fs::path file = (elsewhere ? word.origin.source->folder() : context.agent_folder) / written;
  if ((absolute && &word == items_of(command).data()) || !is_file(file, context)) return written;
  const fs::path stored = context.options.files.locate(file);
  return absolute || elsewhere ? fs::absolute(stored).string() : written;
}

Decoder<std::vector<std::string>> command() {
  return {list_schema(text().schema), [](const Node& node, Context& context) {
            if (node.text.find(' ') != std::string::npos) {
              node.refuse("no shell splits this command; write it as a list, like [python3, driver.py]");
            }
            if (items_of(node).empty()) node.refuse("the command is empty");
            require_allow_exec(node, context);
            std::vector<std::string> words;
            for (const Node& word : items_of(node)) words.push_back(read_word(word, node, context));
            return words;
          }};
}

/// The folder decides which program runs, so a file needs `--allow-exec` to name it.
Decoder<fs::path> working_folder() {
  return {path().schema, [](const Node& node, Context& context) {
            require_allow_exec(node, context);
            return path().read(node, context);
          }};
}

fs::path find_python_file(const Node& node, const std::string& name, const Context& context) {
  const fs::path file = context.agent_folder / name;
  if (!is_file(file, context)) node.refuse("there is no file " + file.string());
  return fs::absolute(context.options.files.locate(file)).lexically_normal();
}

Decoder<std::string> entry() {
  return {
      text().schema, [](const Node& node, Context& context) {
        const std::size_t colon = read_text(node).rfind(':');
        if (colon == std::string::npos || colon == 0 || colon + 1 == node.text.size()) {
          node.refuse(R"(expected "file.py:Class" or "package.module:Class", but found )" + describe(node));
        }
        require_allow_exec(node, context);
        const std::string source = node.text.substr(0, colon);
        if (!source.ends_with(".py")) return node.text;
        return find_python_file(node, source, context).string() + node.text.substr(colon);
      }};
}

/// Converts an agent's options to JSON, with each mapping's keys sorted.
nlohmann::ordered_json to_json(const Node& node) {
  if (node.is(Node::Kind::function)) node.refuse("a function cannot be passed to an agent");
  if (node.is(Node::Kind::null)) return nullptr;
  if (node.is(Node::Kind::scalar)) {
    auto plain = nlohmann::ordered_json::parse(node.text, nullptr, false);
    if (!node.quoted && (plain.is_number() || plain.is_boolean())) return plain;
    return node.text;
  }
  auto json = node.is(Node::Kind::list) ? nlohmann::ordered_json::array() : nlohmann::ordered_json::object();
  for (const Node& item : node.items) json.push_back(to_json(item));
  std::map<std::string, const Node*> sorted;
  for (const Entry& one : node.entries) sorted[one.key] = &one.value;
  for (const auto& [name, value] : sorted) json[name] = to_json(*value);
  return json;
}

Decoder<std::string> json_object() {
  return {{.kind = Schema::Kind::dictionary, .parts = {Schema{}}},
          [](const Node& node, Context& /*context*/) {
            return entries_of(node).empty() ? "" : to_json(node).dump();
          }};
}

}  // namespace

Keyword<Driver> process_agent() {
  using O = ProcessOptions;
  const Keys<O> keys{
      key("command", &O::command, command(), "The program and its arguments.").required(),
      key("folder", &O::folder, working_folder(), folder_help),
      key("speed", &O::speed, speed(), "A target speed, which is sent to the program."),
      key("timeout", &O::timeout, duration(timeouts), "How long the program may take to answer on one tick."),
  };
  const auto read = [keys](const Node& node, Context& context) -> Driver {
    context.agent_folder = folder_of_agent(node);
    O options;
    options.folder = context.options.files.locate(context.agent_folder);
    keys.fill(node, context, options);
    return [options](World& world, const AgentContext& agent_context) {
      return std::make_unique<ProcessAgent>(world, agent_context, options);
    };
  };
  return {"process",
          "Your own program, in any language. It reads one line of JSON and writes one on each tick.",
          {keys.schema(), read}};
}

Keyword<Driver> python_agent() {
  using O = PythonAgentOptions;
  const Keys<O> keys{
      key("entry", &O::entry, entry(), "The agent's class, as `file.py:Class` or `package.module:Class`.")
          .required(),
      key("folder", &O::folder, working_folder(), folder_help),
      key("speed", &O::speed, speed(), "A target speed, which is passed to the class's `set_target_speed`."),
      key("timeout", &O::timeout, duration(timeouts), "How long the agent may take to answer on one tick."),
      key("options", &O::options, json_object(), "Keyword arguments for the class's constructor."),
  };
  const auto read = [keys](const Node& node, Context& context) -> Driver {
    context.agent_folder = folder_of_agent(node);
    O options{.folder = context.options.files.locate(context.agent_folder), .seed = context.info.seed};
    keys.fill(node, context, options);
    return [options, make = context.options.python_agent](World& world, const AgentContext& agent_context) {
      if (!make) {
        throw InputError(
            "this roadtest was built without Python; for a python agent, run `pip install .` in "
            "roadtest's checkout, and use the roadtest command that it installs");
      }
      return make(world, agent_context, options);
    };
  };
  return {"python", "Your own class, written against CARLA's Python API.", {keys.schema(), read}};
}

}  // namespace roadtest::dsl
