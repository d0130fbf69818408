#include <csignal>
#include <iostream>

#include <fmt/format.h>
#include <malloc.h>
#include <opencv2/core/utils/logger.hpp>

#include "engine/cli/command.h"
#include "engine/cli/terminal.h"
#include "engine/core/install.h"
#include "engine/core/interrupt.h"
#include "engine/core/names.h"
#include "engine/core/parallel.h"

namespace phyto::cli {
namespace {

using Words = std::vector<std::string>;

void print_overview(const std::vector<Command>& commands) {
  fmt::print("Phyto turns plant photos into a disease name and a severity.\n\nCommands:\n");
  for (const Command& command : commands)
    fmt::print("  {:<10} {}\n", command.name, command.summary);
  fmt::print("\nExample:\n  {}\n\n`phyto COMMAND --help` lists a command's options.\n",
             commands.front().example);
}

po::options_description options_for(const Command& command) {
  po::options_description options("Options", 100);
  if (command.declare) command.declare(options.add_options());
  auto add = options.add_options();
  if (command.runs_pipeline) {
    add("set", po::value<Words>()->value_name("STAGE.OPTION=VALUE"),
        "override one option; may be repeated");
    add("threads", po::value<int>()->value_name("N"),
        "the whole thread budget (default: every core)");
    add("device", po::value<std::string>()->value_name("NAME")->default_value("cpu"),
        "where networks run: cpu or cuda");
  }
  add("plugin", po::value<Words>()->value_name("FILE"), "load a plugin; may be repeated");
  add("help,h", "show this help");
  return options;
}

Invocation parse(const Words& words, const po::options_description& options) try {
  Invocation invocation;
  // An abbreviation that works today could become ambiguous with tomorrow's options.
  const int style = po::command_line_style::default_style ^ po::command_line_style::allow_guessing;
  const po::parsed_options parsed =
      po::command_line_parser(words).options(options).style(style).run();
  po::store(parsed, invocation.options);
  invocation.operands = po::collect_unrecognized(parsed.options, po::include_positional);
  return invocation;
} catch (const po::unknown_option& error) {
  Words known;
  for (const auto& option : options.options()) known.push_back("--" + option->long_name());
  throw unknown_name("option", error.get_option_name(), known);
}

ExitStatus run_command(const Command& command, const Words& words) {
  const po::options_description options = options_for(command);
  Invocation invocation = parse(words, options);
  if (invocation.has("help")) {
    std::cout << "Usage: " << command.usage << "\n\n"
              << command.summary << ".\n\n"
              << options << "\nExample:\n  " << command.example << '\n';
    return all_done;
  }
  if (invocation.operands.size() < command.least_operands ||
      invocation.operands.size() > command.most_operands) {
    throw Error("usage: " + command.usage + "\nexample: " + command.example);
  }
  po::notify(invocation.options);
  const int threads = invocation.get<int>("threads");
  if (invocation.has("threads") && (threads < 1 || threads > 1024))
    throw Error("--threads must be from 1 to 1024");
  set_thread_budget(threads);
  invocation.registry = Registry::standard();
  for (const std::string& plugin : invocation.get<Words>("plugin"))
    invocation.registry.load_plugin(plugin);
  return command.run(invocation);
}

ExitStatus run(Words words) {
  const std::vector commands{analyze_command(), train_command(), eval_command(), stages_command(),
                             pipelines_command()};
  if (words.size() == 2 && words[0] == "help") words = {words[1], "--help"};
  if (words.empty() || words[0] == "--help" || words[0] == "-h" || words[0] == "help") {
    print_overview(commands);
    return words.empty() ? not_started : all_done;
  }
  if (words[0] == "--version") {
    fmt::print("phyto {}\n", version());
    return all_done;
  }
  Words names;
  for (const Command& command : commands) {
    if (command.name == words[0]) return run_command(command, {words.begin() + 1, words.end()});
    names.push_back(command.name);
  }
  throw unknown_name("command", words[0], names);
}

// The first signal asks for a clean stop, and a second one kills.
void on_signal(int number) {
  request_stop();
  std::signal(number, SIG_DFL);
}

}  // namespace
}  // namespace phyto::cli

int main(int argc, char** argv) {
  using namespace phyto::cli;
  try {
    cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_SILENT);
    // Each photo and each training step frees buffers of megabytes that the next one needs again.
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 256 << 20);
    std::signal(SIGINT, on_signal);
    std::signal(SIGTERM, on_signal);
    return run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << "phyto: " << printable(error.what()) << '\n';
    return phyto::stop_requested() ? interrupted : not_started;
  }
}
