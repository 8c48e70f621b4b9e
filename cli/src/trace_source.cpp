#include "trace_source.hpp"

#include <ostream>

#include "roadtest/dsl/load.hpp"
#include "roadtest/report/text.hpp"

namespace roadtest::cli {

const Town& TraceTown::town() const {
  if (!found()) throw InputError("this needs the trace's map, but " + why_not_);
  return *town_;
}

Arguments TraceMapArguments::arguments() {
  return Arguments{{"--map MAP", &map_, "The map, where the file's own name for it is not enough"}} +
         maps_.arguments();
}

TraceTown TraceMapArguments::attach(TraceReader& reader, const Console& console,
                                    const std::function<std::shared_ptr<const Town>()>& otherwise) {
  TraceTown town = find(reader.header().map, otherwise);
  maps_.print_warnings(console);
  if (town.found()) reader.use_map(town.map());
  return town;
}

TraceTown TraceMapArguments::find(const std::string& named,
                                  const std::function<std::shared_ptr<const Town>()>& otherwise) {
  TownCache& towns = maps_.towns();
  if (is_given()) return TraceTown(find_town(map_, towns));
  const auto look = [](const auto& load) {
    try {
      return TraceTown(load());
    } catch (const InputError& error) {
      const auto& [where, message] = error.diagnostic();
      return TraceTown(where.file.empty() ? message : to_string(where) + ": " + message);
    }
  };
  TraceTown own = named.empty() ? TraceTown("the file names none; give it with --map")
                                : look([&] { return find_town(named, towns); });
  return own.found() || !otherwise ? own : look(otherwise);
}

void print_warnings(std::span<const Diagnostic> warnings, const Console& console) {
  for (const auto& [where, message] : warnings)
    console.err << printable(to_string(Diagnostic{where, "warning: " + message})) << '\n';
}

}  // namespace roadtest::cli
