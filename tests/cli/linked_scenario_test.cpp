#include <gtest/gtest.h>

#include "support/command.hpp"
#include "support/files.hpp"

namespace roadtest::test {
namespace {

TEST(LinkedScenario, TakesItsPathsFromItsTargetsFolder) {
  const TempDir folder;
  const std::string start = "map: {street: {}}\nduration: 1 s\n";
  folder.write("shared/_base.yaml", start + "expect: [always: time > 100]");
  folder.write("suite/_base.yaml", start + "expect: [always: time < 100]");
  folder.write("shared/case.yaml", "extends: _base.yaml");
  std::filesystem::create_symlink("../shared/case.yaml", folder.path() / "suite/link.yaml");
  std::filesystem::create_symlink("link.yaml", folder.path() / "suite/chain.yaml");
  folder.write("suite/child.yaml", "extends: link.yaml");
  for (const char* name : {"link.yaml", "chain.yaml", "child.yaml"})
    EXPECT_EQ(roadtest({"run", folder.path() / "suite" / name}).status, 1) << name;
}

}  // namespace
}  // namespace roadtest::test
