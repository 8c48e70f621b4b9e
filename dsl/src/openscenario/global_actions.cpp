#include <fmt/core.h>

#include "openscenario/reading.hpp"
#include "roadtest/base/text.hpp"

namespace roadtest::dsl::openscenario {
namespace {

using story::SetVariable;
using story::StoryAction;

StoryAction read_environment_action(const Element& element, Reading& reading) {
  return read_definition(element.only_child(), {"Environment"}, reading, read_environment);
}

StoryAction read_entity_action(const Element& element, Reading& reading) {
  story::ActOnEntities order{.actors = {read_entity_ref(element, reading)}, .action = story::DeleteEntity{}};
  const Element change = element.only_child({"AddEntityAction", "DeleteEntityAction"});
  if (change.name() == "AddEntityAction")
    order.action = story::AddEntity{read_position(change.child("Position"), reading)};
  return order;
}

StoryAction read_variable_action(const Element& element, Reading& reading) {
  const Variable variable = read_variable_ref(element, reading);
  const Element change = element.only_child({"SetAction", "ModifyAction"});
  if (change.name() == "SetAction")
    return SetVariable{.variable = variable.id, .value = read_value_for(change, variable)};
  if (variable.type < ValueType::real)
    change.refuse("<ModifyAction> needs a number, but this is text or a boolean");
  const Element rule = change.child("Rule").only_child({"AddValue", "MultiplyByValue"});
  return SetVariable{
      variable.id, rule.name() == "AddValue" ? SetVariable::Operation::add : SetVariable::Operation::multiply,
      rule.number("value")};
}

StoryAction read_signal_state_action(const Element& element, Reading& reading) {
  return Action(read_signal_state(element, "name", reading));
}

StoryAction read_signal_controller_action(const Element& element, Reading& reading) {
  const auto [variable, phase] = read_phase_ref(element, reading);
  return SetVariable{.variable = variable, .value = phase};
}

StoryAction read_set_monitor(const Element& element, Reading& reading) {
  if (!reading.monitors.contains(element.text("monitorRef")))
    element.refuse_value("monitorRef", "is not declared");
  element.flag("value");
  return {};
}

StoryAction read_custom_command(const Element& element, Reading& reading) {
  element.ignore_all();
  reading.warn(element, "roadtest runs no <CustomCommandAction>; the action ends at once");
  return {};
}

const Table<StoryAction(const Element&, Reading&)>& global_table() {
  static const Table<StoryAction(const Element&, Reading&)> table{
      {"GlobalAction/EnvironmentAction", read_environment_action,
       "`frictionScaleFactor` scales the road's friction, which stays from 0.05 to 2. The sun, clouds, rain, "
       "fog, wind, wetness and time of day become the nearest of CARLA's weather, which `rgb` cameras see. "
       "Snow shows as rain."},
      {"GlobalAction/EntityAction", read_entity_action, "`AddEntityAction` and `DeleteEntityAction`."},
      {"GlobalAction/VariableAction", read_variable_action},
      {"GlobalAction/ParameterAction", read_variable_action,
       "A `ParameterCondition` sees the change, but a `$name` keeps its first value."},
      {"GlobalAction/SetMonitorAction", read_set_monitor, "It has no effect."},
      {"GlobalAction/InfrastructureAction/TrafficSignalAction/TrafficSignalStateAction",
       read_signal_state_action,
       "The state is `red`, `yellow`, `green` or `off`, or the bulbs from red to green, as `on;off;off`."},
      {"GlobalAction/InfrastructureAction/TrafficSignalAction/TrafficSignalControllerAction",
       read_signal_controller_action,
       "A `TrafficSignalController` goes through its phases, each rounded up to whole ticks, and this moves "
       "it to one."},
      {"GlobalAction/TrafficAction/TrafficSwarmAction", nullptr,
       "A YAML file that `extends` the file can add `traffic`."},
      {"GlobalAction/TrafficAction/TrafficSourceAction", nullptr},
      {"GlobalAction/TrafficAction/TrafficSinkAction", nullptr},
      {"GlobalAction/TrafficAction/TrafficAreaAction", nullptr},
      {"GlobalAction/TrafficAction/TrafficStopAction", nullptr},
      {"UserDefinedAction/CustomCommandAction", read_custom_command,
       "It runs nothing, and is named in a warning."},
  };
  return table;
}

Variable variable_for_parameter(const Element& element, Reading& reading) {
  const Scope::Binding& parameter =
      element.scope().find(bare_name(element.written("parameterRef").text), element.origin());
  const auto [entry, is_new] = reading.parameters_as_variables.try_emplace(&parameter);
  const auto& [name, type, value, constraints] = *parameter.declaration;
  if (is_new)
    entry->second = {reading.add_variable(typed_value(parameter.text, type, name, *value.origin)), type};
  return entry->second;
}

}  // namespace

std::span<const Support> global_action_support() { return global_table().support(); }

StoryAction read_global_action(const Element& action, Reading& reading) {
  return global_table().read(action, reading);
}

void read_variables(Reading& reading) {
  for (const Element& element :
       reading.root.optional_child("VariableDeclarations").children("VariableDeclaration")) {
    const std::string name(element.written("name").text);
    const ValueType type = read_value_type(element, "variableType");
    reading.variables[name] = {
        reading.add_variable(typed_value(element.text("value"), type, name, element.origin())), type};
  }
  for (const Element& element :
       reading.root.optional_child("MonitorDeclarations").children("MonitorDeclaration")) {
    reading.monitors.insert(element.text("name"));
    element.flag("value");
  }
}

Variable read_variable_ref(const Element& element, Reading& reading) {
  if (element.name().starts_with("Parameter")) return variable_for_parameter(element, reading);
  const std::string_view bare = bare_name(element.written("variableRef").text);
  const std::string name = reading.variables.contains(bare) ? std::string(bare) : element.text("variableRef");
  if (const auto found = reading.variables.find(name); found != reading.variables.end()) return found->second;
  std::vector<std::string> known;
  known.reserve(reading.variables.size());
  for (const auto& entry : reading.variables) known.push_back(entry.first);
  element.refuse(fmt::format("there is no variable \"{:.60}\"{}", name, near_suggestion(name, known)));
}

story::Value read_value_for(const Element& element, const Variable& variable) {
  return typed_value(element.text("value"), variable.type, "the value", element.origin());
}

}  // namespace roadtest::dsl::openscenario
