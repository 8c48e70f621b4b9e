#include "agent_folder.hpp"

#include "roadtest/dsl/compose.hpp"
#include "vocabulary/scalars.hpp"

namespace roadtest::dsl {

const Node* program_of(const Node& agent) {
  const Node* command = agent.find("command");
  return command != nullptr ? command : agent.find("entry");
}

std::filesystem::path folder_of_agent(const Node& agent) {
  if (const Node* folder = agent.find("folder")) return read_path(*folder);
  const Node* program = program_of(agent);
  return (program != nullptr ? *program : agent).origin.source->folder();
}

bool comes_from_elsewhere(const Node& word, const Node& command) {
  // A program's name with no slash is looked for on PATH.
  const bool on_path = &word == items_of(command).data() && word.text.find('/') == std::string::npos;
  return !word.parameter.empty() && !on_path &&
         word.origin.source->folder() != command.origin.source->folder();
}

Node folder_seen_from(const std::filesystem::path& file, const Node& agent) {
  return scalar(path_from(file, folder_of_agent(agent) / "."), agent.origin);
}

}  // namespace roadtest::dsl
