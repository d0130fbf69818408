#include "engine/run/evaluate.h"

#include <atomic>

#include <fmt/format.h>

#include "engine/core/interrupt.h"
#include "engine/core/parallel.h"
#include "engine/core/stopwatch.h"
#include "engine/io/json.h"
#include "engine/labels/mask.h"
#include "engine/metrics/bootstrap.h"

namespace phyto {
namespace {

// The result when the stages that find or need leaves are left out.
Result without_detector(const Pipeline& pipeline, Scene& scene) {
  for (std::size_t i = 0; i < pipeline.spec().stages.size(); ++i) {
    const StageInfo& info = pipeline.spec().stages[i].type->info;
    const bool can_run =
        std::ranges::all_of(info.needs, [&](Slot slot) { return scene.has(slot); });
    if (can_run && std::ranges::count(info.gives, Slot::leaves) == 0) pipeline.run_stage(i, scene);
  }
  return pipeline.measurer().measure(scene);
}

// Labels are still scored, as missed, when their photo cannot even be opened.
cv::Size size_from_labels(const Example& example) {
  const Outlines* drawn = example.drawn.outlines.get();
  if (drawn && !drawn->fractions && !drawn->canvas.empty()) return drawn->canvas;
  for (const fs::path& mask : {example.mask, example.leaf_mask, example.lesion_mask,
                               drawn && drawn->is_mask ? drawn->file : ""}) {
    if (!mask.empty()) return read_mask(mask).codes.size();
  }
  return {512, 512};
}

PhotoScore score_example(const Method& method, const Example& example) {
  std::optional<Photo> photo;
  Result result;
  std::string failure;
  try {
    photo = Photo::from_content(example.content());
    Scene scene(*photo);
    result = method(example, scene);
  } catch (const std::exception& error) {
    stop_if_requested();
    failure = example.name + ": " + error.what();
  }
  const cv::Size size = photo ? photo->size() : size_from_labels(example);
  PhotoScore score =
      score_photo(photo ? Truth::read(example, *photo) : Truth::read(example, size), result, size);
  score.failure = failure;
  return score;
}

Json intervals(const Scoring& scoring, const Scores& scores, const Examples& examples) {
  std::vector<std::string> groups;
  std::ranges::transform(examples, std::back_inserter(groups), &Example::unit);
  Json all = Json::object();
  for (const auto& [name, figure] : Bootstrap(groups).figures(scoring, {scores})) {
    if (const auto interval = figure.interval()) all[name] = {interval->low, interval->high};
  }
  return all;
}

}  // namespace

Method method_of(const Pipeline& pipeline) {
  return [&pipeline](const Example& /*example*/, Scene& scene) { return pipeline.analyze(scene); };
}

std::vector<PhotoScore> score_examples(const Method& method, const Examples& examples,
                                       const Progress& progress) {
  std::vector<PhotoScore> scores(examples.size());
  std::atomic<int> done = 0;
  parallel_for(examples.size(), [&](std::size_t i) {
    stop_if_requested();
    scores[i] = score_example(method, examples[i]);
    const int count = ++done;
    progress("eval", count / static_cast<double>(examples.size()),
             fmt::format("{}/{} photos", count, examples.size()));
  });
  return scores;
}

Json evaluate(const Pipeline& pipeline, const Examples& examples, const Progress& progress,
              bool with_intervals) {
  std::atomic<double> seconds = 0;
  const auto timed = [&](const Example& /*example*/, Scene& scene) {
    const double opening = scene.photo.decoding_seconds();
    const Stopwatch watch;
    Result result = pipeline.analyze(scene);
    seconds += opening + watch.seconds();
    return result;
  };
  const std::vector<PhotoScore> scores = score_examples(timed, examples, progress);
  std::vector<std::string> failures;
  for (const PhotoScore& score : scores) {
    if (!score.failure.empty()) failures.push_back(score.failure);
  }
  Json figures{{"photos", examples.size()},
               {"failed", failures.size()},
               {"no_leaf", std::ranges::count(scores, true, &PhotoScore::no_leaf)}};
  const Scoring scoring(all_of(scores), pipeline.measurer().scale(), {},
                        pipeline.spec().gives(Slot::diagnosis));
  figures.update(scoring.details(all_of(scores)));
  if (scoring.leaves && figures.contains("accuracy")) {
    const std::vector<PhotoScore> whole = score_examples(
        [&](const Example& /*example*/, Scene& scene) { return without_detector(pipeline, scene); },
        examples);
    figures["accuracy_without_detector"] = scoring.figures(all_of(whole)).at("accuracy");
  }
  figures["seconds_per_photo"] = ratio(seconds, static_cast<double>(examples.size())).value_or(0);
  if (with_intervals) figures["intervals"] = intervals(scoring, all_of(scores), examples);
  figures["failures"] = failures;
  return figures;
}

}  // namespace phyto
