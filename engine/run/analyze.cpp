#include "engine/run/analyze.h"

#include <fmt/format.h>

#include "engine/core/install.h"
#include "engine/core/interrupt.h"
#include "engine/core/parallel.h"
#include "engine/core/stopwatch.h"
#include "engine/io/json.h"
#include "engine/report/pictures.h"
#include "engine/report/run_report.h"
#include "engine/report/tables.h"
#include "engine/run/hardware.h"
#include "engine/run/output_folder.h"

namespace phyto {
namespace {

struct Outcome {
  bool reused = false;
  std::string failure;
  Timings timings;
};

bool is_current(const Record& stored, const Record& fresh, const AnalyzeRequest& request) {
  if (stored.content != fresh.content) return false;
  const Json rows = Json::parse(stored.rows);
  const Json& photo = rows.at("photo");
  if (photo.at("status") == "error") return false;
  const bool has_mask = photo.contains("leaf_count") || photo.contains("lesion_px");
  return !request.pictures || (fs::exists(request.output / overlay_path(fresh.image)) &&
                               (!has_mask || fs::exists(request.output / mask_path(fresh.image))));
}

// A fault of the photo becomes its row. A fault of the output folder stops the run.
Outcome process(const Pipeline& pipeline, const AnalyzeRequest& request, Records& records,
                Record record) {
  Outcome outcome;
  const std::optional<Record> stored = records.find(record.image);
  std::optional<Scene> scene;
  Result result;
  try {
    std::string content = read_file(record.source);
    record.content = checksum(content);
    outcome.reused = stored && is_current(*stored, record, request);
    if (outcome.reused) {
      record.rows = stored->rows;
    } else {
      scene.emplace(Photo::from_content(std::move(content)));
      scene->wants_pictures = request.pictures;
      result = pipeline.analyze(*scene, &outcome.timings);
      if (request.pictures) scene->photo.preview(1);  // No stage need have decoded it.
      record.rows = to_text(to_rows(result), -1);
    }
  } catch (const std::exception& error) {
    stop_if_requested();  // A stage that was interrupted is no fault of the photo.
    scene.reset();
    outcome.failure = record.image + ": " + error.what();
    record.rows = to_text(error_rows(error.what()), -1);
  }
  if (stored && !outcome.reused) {
    records.erase(record.image);
    remove_pictures(request.output, record.image);
  }
  if (scene && request.pictures) {
    const Stopwatch watch;
    write_pictures(request.output, record.image, *scene, result);
    outcome.timings["pictures"] = watch.seconds();
  }
  if (!outcome.reused || stored->source != record.source) records.put(record);
  return outcome;
}

Json options_json(const Options& options) {
  Json values = Json::object();
  for (const Option& option : options.all())
    std::visit([&](const auto& value) { values[option.name] = value; }, option.value);
  return values;
}

Json describe_run(const Pipeline& pipeline, const AnalyzeRequest& request,
                  const AnalyzeSummary& summary, const Timings& timings) {
  Json stages = Json::array();
  for (const StageSpec& stage : pipeline.spec().stages) {
    stages.push_back({{"id", stage.id},
                      {"use", stage.type->info.name},
                      {"options", options_json(stage.options)}});
  }
  return {{"format", Records::format},
          {"version", version()},
          {"pipeline",
           {{"name", request.pipeline_name},
            {"fingerprint", pipeline.fingerprint()},
            {"stages", stages},
            {"measure", options_json(pipeline.spec().measure)}}},
          {"weights", pipeline.weight_checksums()},
          {"hardware", hardware(request.device)},
          {"photos", summary.statuses},
          {"reused", summary.reused},
          {"timings", {{"wall_seconds", summary.seconds}, {"thread_seconds", timings}}}};
}

}  // namespace

AnalyzeSummary analyze(const Pipeline& pipeline, const AnalyzeRequest& request,
                       const Progress& progress) {
  const Stopwatch watch;
  const FoundPhotos photos = find_photos(request.inputs);
  if (photos.names.empty()) throw Error("found no photos in " + photos.root.string());
  const auto records =
      open_output(request.output, photos, pipeline.fingerprint(), request.overwrite);

  AnalyzeSummary summary;
  Timings timings;
  std::size_t done = 0;
  std::mutex mutex;
  parallel_for(photos.names.size(), [&](std::size_t i) {
    stop_if_requested();
    const Outcome outcome =
        process(pipeline, request, *records,
                {.image = photos.names[i], .source = photos.root / photos.names[i]});
    const std::scoped_lock lock(mutex);
    if (outcome.reused) ++summary.reused;
    if (!outcome.failure.empty()) summary.failures.push_back(outcome.failure);
    for (const auto& [name, seconds] : outcome.timings) timings[name] += seconds;
    ++done;
    progress("analyze", static_cast<double>(done) / static_cast<double>(photos.names.size()),
             fmt::format("{}/{} photos", done, photos.names.size()));
  });

  std::ranges::sort(summary.failures);
  summary.statuses = write_tables(*records, pipeline.spec(), request.output);
  if (request.pictures)
    write_file(request.output / "report.html",
               run_report(*records, pipeline, request.pipeline_name));
  summary.seconds = watch.seconds();
  write_file(request.output / "run.json",
             to_text(describe_run(pipeline, request, summary, timings)));
  return summary;
}

}  // namespace phyto
