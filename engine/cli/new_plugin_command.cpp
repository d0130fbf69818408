#include <fmt/format.h>

#include "engine/cli/command.h"
#include "engine/report/pages.h"

namespace phyto::cli {
namespace {

ExitStatus run(Invocation& call) {
  const std::string& name = call.operands[0];
  if (name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") != std::string::npos ||
      name.find_first_not_of("0123456789-") != 0)
    throw Error("a plugin's name must start with a letter, and be made of a-z, 0-9 and -");
  if (std::ranges::count(call.registry.names<StageType>(), name) > 0)
    throw Error("there is already a stage called '" + name + "'");
  if (holds_files(name)) throw Error("the folder " + name + " holds files; choose another name");
  for (const auto& [file, source] :
       {std::pair<std::string, const char*>{"CMakeLists.txt", "plugin-build.txt"},
        {name + ".cpp", "plugin-stage.txt"},
        {"pipeline.toml", "plugin-pipeline.txt"}})
    write_file(fs::path(name) / file, render(source, {{"name", name}}));
  fmt::print(
      "Wrote {0}/. In Phyto's environment, build and try it:\n"
      "  cmake -S {0} -B {0}/build -DCMAKE_BUILD_TYPE=Release && cmake --build {0}/build\n"
      "  phyto stages --plugin {0}/build/{0}.so --check {0}\n"
      "  phyto analyze PHOTOS --plugin {0}/build/{0}.so -p {0}/pipeline.toml -o out\n",
      name);
  return all_done;
}

}  // namespace

Command new_plugin_command() {
  return {.name = "new-plugin",
          .usage = "phyto new-plugin NAME",
          .summary = "Write a project for a stage of your own",
          .example = "phyto new-plugin dark-lesions",
          .least_operands = 1,
          .run = run};
}

}  // namespace phyto::cli
