#include <fmt/format.h>

#include "engine/cli/command.h"
#include "engine/cli/terminal.h"
#include "engine/run/analyze.h"

namespace phyto::cli {
namespace {

void declare(po::options_description_easy_init add) {
  add("output,o", po::value<std::string>()->value_name("DIR")->required(),
      "the folder for the results");
  add("pipeline,p",
      po::value<std::string>()
          ->value_name("PIPELINE")
          ->default_value(std::string(default_pipeline)),
      "a built-in name, a TOML file or a model's folder");
  add("no-pictures", "write no masks, overlays or report");
  add("overwrite", "replace an earlier run in DIR");
}

ExitStatus run(Invocation& call) {
  const Pipeline pipeline =
      open_trained(find_pipeline(call.get("pipeline")), call.registry, call.settings());
  const AnalyzeRequest request{.inputs = {call.operands.begin(), call.operands.end()},
                               .output = call.get("output"),
                               .pictures = !call.has("no-pictures"),
                               .overwrite = call.has("overwrite"),
                               .pipeline_name = call.get("pipeline"),
                               .device = call.get("device")};
  AnalyzeSummary summary = analyze(pipeline, request, terminal_progress());
  print_failures(summary.failures);
  fmt::print("{} ok, {} without a leaf, {} failed, in {:.1f} s{}\n", summary.statuses["ok"],
             summary.statuses["no_leaf"], summary.statuses["error"], summary.seconds,
             summary.reused > 0 ? fmt::format(" ({} already done)", summary.reused) : "");
  fmt::print("Table:  {}\n", (request.output / "results.csv").string());
  if (request.pictures) fmt::print("Report: {}\n", (request.output / "report.html").string());
  return summary.failures.empty() ? all_done : some_failed;
}

}  // namespace

Command analyze_command() {
  return {.name = "analyze",
          .usage = "phyto analyze PHOTOS... [-p PIPELINE] -o DIR",
          .summary = "Measure photos, or folders of them, into tables, masks and a report",
          .example = "phyto analyze samples/photos -o out",
          .least_operands = 1,
          .most_operands = SIZE_MAX,
          .runs_pipeline = true,
          .declare = declare,
          .run = run};
}

}  // namespace phyto::cli
