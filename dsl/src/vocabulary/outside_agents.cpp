#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "roadtest/agents/process_agent.hpp"
#include "roadtest/base/text.hpp"
#include "vocabulary/definitions.hpp"
#include "vocabulary/scalars.hpp"

namespace roadtest::dsl {
namespace {

namespace fs = std::filesystem;

constexpr Interval timeouts{.min = 0, .max = 86'400, .above_min = true};

/// A scenario from someone else must not run its author's code unasked.
void require_consent(const Node& program, Context& context) {
  context.runs_programs = true;
  if (context.options.allow_exec || program.origin.source->is_option()) return;
  program.refuse("this scenario runs a program; pass --allow-exec if you trust it");
}

bool is_file(const fs::path& path, const Context& context) {
  std::error_code ignored;
  return context.options.files.has_copy(path) || fs::is_regular_file(path, ignored);
}

/// The files among a command's words are the scenario's inputs. A program's absolute path is the machine's.
std::vector<std::string> with_files_located(std::vector<std::string> words, const Context& context) {
  for (std::string& word : words) {
    const bool absolute = fs::path(word).is_absolute();
    if ((absolute && &word == words.data()) || !is_file(context.folder / word, context)) continue;
    const fs::path stored = context.options.files.locate(context.folder / word);
    if (absolute) word = stored;
  }
  return words;
}

Decoder<std::vector<std::string>> command() {
  const Decoder<std::vector<std::string>> words = list_of(text());
  return {words.schema, [words](const Node& node, Context& context) {
            if (node.text.find(' ') != std::string::npos) {
              node.refuse("no shell splits this command; write it as a list, like [python3, driver.py]");
            }
            if (items_of(node).empty()) node.refuse("the command is empty");
            require_consent(node, context);
            return with_files_located(words.read(node, context), context);
          }};
}

/// A file lies in the scenario's folder; one that `--agent` names may lie in the present folder instead.
fs::path find_python_file(const Node& node, const std::string& name, const Context& context) {
  fs::path file = context.folder / name;
  if (!is_file(file, context) && node.origin.source->is_option()) file = name;
  if (!is_file(file, context)) node.refuse("there is no file " + (context.folder / name).string());
  return fs::absolute(context.options.files.locate(file)).lexically_normal();
}

Decoder<std::string> entry() {
  return {
      text().schema, [](const Node& node, Context& context) {
        const std::size_t colon = read_text(node).rfind(':');
        if (colon == std::string::npos || colon == 0 || colon + 1 == node.text.size()) {
          node.refuse(R"(expected "file.py:Class" or "package.module:Class", but found )" + describe(node));
        }
        require_consent(node, context);
        const std::string source = node.text.substr(0, colon);
        if (!source.ends_with(".py")) return node.text;
        return find_python_file(node, source, context).string() + node.text.substr(colon);
      }};
}

nlohmann::json to_json(const Node& node) {
  if (node.is(Node::Kind::function)) node.refuse("a function cannot be passed to an agent");
  if (node.is(Node::Kind::null)) return nullptr;
  if (node.is(Node::Kind::scalar)) {
    auto plain = nlohmann::json::parse(node.text, nullptr, false);
    if (!node.quoted && (plain.is_number() || plain.is_boolean())) return plain;
    return node.text;
  }
  auto json = node.is(Node::Kind::list) ? nlohmann::json::array() : nlohmann::json::object();
  for (const Node& item : node.items) json.push_back(to_json(item));
  for (const Entry& one : node.entries) json[one.key] = to_json(one.value);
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
      key("command", &O::command, command(),
          "The program and its arguments. It runs in the scenario's folder.")
          .required(),
      key("speed", &O::speed, speed(), "A target speed to tell it."),
      key("timeout", &O::timeout, duration(timeouts), "How long it may take over one tick."),
  };
  const auto read = [keys](const Node& node, Context& context) -> Driver {
    O options;
    options.folder = context.options.files.locate(context.folder);
    keys.fill(node, context, options);
    return [options](World& world, const AgentContext& agent_context) {
      return std::make_unique<ProcessAgent>(world, agent_context, options);
    };
  };
  return {"process",
          "Your own program, in any language, over one JSON line each way per tick.",
          {keys.schema(), read}};
}

Keyword<Driver> python_agent() {
  using O = PythonAgentOptions;
  const Keys<O> keys{
      key("entry", &O::entry, entry(), "`file.py:Class` or `package.module:Class`.").required(),
      key("speed", &O::speed, speed(), "Given to its `set_target_speed`."),
      key("timeout", &O::timeout, duration(timeouts), "How long it may take over one tick."),
      key("options", &O::options, json_object(), "Keyword arguments for its constructor."),
  };
  const auto read = [keys](const Node& node, Context& context) -> Driver {
    O options{.folder = context.options.files.locate(context.folder), .seed = context.info.seed};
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
