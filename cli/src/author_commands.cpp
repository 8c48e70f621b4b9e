#include <ostream>

#include "command.hpp"
#include "roadtest/dsl/reference.hpp"

namespace roadtest::cli {
namespace {

class Schema final : public Command {
 public:
  Arguments arguments() override { return {{"--markdown", &markdown_, "Print the reference page instead"}}; }

  int run(const Console& console) override {
    console.out << (markdown_ ? language_reference() : json_schema());
    return all_held;
  }

 private:
  bool markdown_ = false;
};

}  // namespace

Commands author_commands() {
  return {{"schema", "Print the JSON Schema of scenario files, for editors",
           "roadtest schema > roadtest.schema.json", std::make_shared<Schema>()}};
}

}  // namespace roadtest::cli
