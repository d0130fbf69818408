#include <fmt/format.h>

#include "engine/cli/command.h"
#include "engine/cli/terminal.h"
#include "engine/io/json.h"
#include "engine/run/train.h"

namespace phyto::cli {
namespace {

void declare(po::options_description_easy_init add) {
  add("data", po::value<std::vector<std::string>>()->value_name("DATASET")->required(),
      "a folder with index.csv, or class folders; may be repeated");
  add("output,o", po::value<std::string>()->value_name("MODEL")->required(),
      "the folder for the model");
  add("minutes", po::value<double>()->value_name("N"), "fit the whole training into this time");
  add("steps", po::value<int>()->value_name("N"),
      "train each network for this many steps, repeatably");
  add("seed", po::value<int>()->value_name("N")->default_value(0),
      "the seed of every random choice");
  add("overwrite", "replace an earlier model in MODEL");
}

Budget budget(const Invocation& call) {
  if (call.has("minutes") && call.has("steps"))
    throw Error("pass either --minutes or --steps, not both");
  if (call.has("minutes")) {
    const auto minutes = call.get<double>("minutes");
    if (!std::isfinite(minutes) || minutes <= 0) throw Error("--minutes must be over 0");
    return {.seconds = 60 * minutes};
  }
  if (!call.has("steps")) return {};
  if (call.get<int>("steps") < 1) throw Error("--steps must be at least 1");
  return {.steps = call.get<int>("steps")};
}

ExitStatus run(Invocation& call) {
  const auto datasets = call.get<std::vector<std::string>>("data");
  const TrainRequest request{.datasets = {datasets.begin(), datasets.end()},
                             .output = call.get("output"),
                             .budget = budget(call),
                             .seed = call.get<int>("seed"),
                             .overwrite = call.has("overwrite"),
                             .pipeline_name = call.operands[0],
                             .device = call.get("device")};
  Pipeline pipeline =
      open_untrained(find_pipeline(call.operands[0]), call.registry, call.settings());
  const Json figures = train(pipeline, request, terminal_progress());
  fmt::print("On the validation photos:\n");
  print_figures(figures);
  fmt::print("\nModel: {}\n", request.output.string());
  return all_done;
}

}  // namespace

Command train_command() {
  return {
      .name = "train",
      .usage = "phyto train PIPELINE --data DATASET -o MODEL [--minutes N | --steps N] [--seed N]",
      .summary = "Fit a pipeline to labelled photos and save it as a model",
      .example = "phyto train cucumber-svm-cnn --data samples -o model --minutes 1",
      .least_operands = 1,
      .runs_pipeline = true,
      .declare = declare,
      .run = run};
}

}  // namespace phyto::cli
