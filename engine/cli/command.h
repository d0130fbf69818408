#pragma once

#include <optional>
#include <string>
#include <vector>

#include <boost/program_options.hpp>

#include "engine/pipeline/catalogue.h"

namespace phyto::cli {

namespace po = boost::program_options;

enum ExitStatus : std::uint8_t {
  all_done = 0,
  some_failed = 1,
  not_started = 2,
  interrupted = 130
};

/// A command's parsed arguments.
struct Invocation {
  std::vector<std::string> operands;
  po::variables_map options;
  Registry registry;

  bool has(const char* option) const { return options.contains(option); }
  template <class T = std::string>
  T get(const char* option) const {
    return has(option) ? options[option].as<T>() : T{};
  }
  /// `--set` and `--device`.
  PipelineSettings settings() const {
    return {get<std::vector<std::string>>("set"), get("device")};
  }
};

struct Command {
  std::string name;
  std::string usage;
  std::string summary;
  std::string example;
  std::size_t least_operands = 0;
  std::size_t most_operands = 1;
  bool runs_pipeline = false;  ///< Whether it takes `--set`, `--device` and `--threads`.
  void (*declare)(po::options_description_easy_init add) = nullptr;
  ExitStatus (*run)(Invocation& invocation) = nullptr;
};

Command analyze_command();
Command train_command();
Command eval_command();
Command stages_command();
Command pipelines_command();

}  // namespace phyto::cli
