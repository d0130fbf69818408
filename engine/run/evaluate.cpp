#include "engine/run/evaluate.h"

#include <mutex>

#include <fmt/format.h>

#include "engine/core/interrupt.h"
#include "engine/core/parallel.h"
#include "engine/core/stopwatch.h"
#include "engine/io/json.h"
#include "engine/io/mask_png.h"
#include "engine/metrics/scores.h"

namespace phyto {
namespace {

struct Scored {
  PhotoScore score;
  PhotoScore without_detector;
  Abilities abilities;
  bool no_leaf = false;
  std::string failure;
  double seconds = 0;
};

bool has(const std::vector<Slot>& slots, Slot slot) { return std::ranges::count(slots, slot) > 0; }

// The label when the stages that find or need leaves are left out.
std::string label_without_detector(const Pipeline& pipeline, const Photo& photo) {
  Scene scene(photo.lit(1));
  for (std::size_t i = 0; i < pipeline.spec().stages.size(); ++i) {
    const StageInfo& info = pipeline.spec().stages[i].type->info;
    const bool can_run =
        std::ranges::all_of(info.needs, [&](Slot slot) { return scene.has(slot); });
    if (can_run && !has(info.gives, Slot::leaves)) pipeline.run_stage(i, scene);
  }
  return pipeline.measurer().measure(scene).figures.label;
}

// Labels are still scored, as missed, when their photo cannot even be opened.
cv::Size size_from_labels(const Example& example) {
  for (const fs::path& mask : {example.mask, example.leaf_mask, example.lesion_mask}) {
    if (!mask.empty()) return read_mask_png(mask).size();
  }
  return {512, 512};
}

Scored score_example(const Pipeline& pipeline, const Example& example) {
  Scored scored{.without_detector = {.true_label = example.label}};
  Result result;
  cv::Size size;
  try {
    const Stopwatch watch;
    Scene scene(Photo::open(example.image));
    size = scene.photo.size();
    result = pipeline.analyze(scene);
    scored.seconds = watch.seconds();
    if (result.has_leaves && pipeline.spec().gives(Slot::diagnosis) && !example.label.empty()) {
      scored.without_detector.label = label_without_detector(pipeline, scene.photo);
    }
  } catch (const std::exception& error) {
    stop_if_requested();
    scored.failure = example.image.string() + ": " + error.what();
  }
  if (size.empty()) size = size_from_labels(example);
  scored.score = score_photo(Truth::read(example, size), result, size);
  scored.abilities = {.leaves = result.has_leaves, .lesions = result.has_lesions};
  scored.no_leaf = result.no_leaf();
  return scored;
}

}  // namespace

Json evaluate(const Pipeline& pipeline, const Examples& examples, const Progress& progress) {
  std::vector<PhotoScore> scores(examples.size());
  std::vector<PhotoScore> without_detector(examples.size());
  Abilities abilities{.label = pipeline.spec().gives(Slot::diagnosis)};
  std::set<std::string> failures;
  int no_leaf = 0;
  double done = 0;
  double seconds = 0;
  std::mutex mutex;
  parallel_for(examples.size(), [&](std::size_t i) {
    stop_if_requested();
    const Scored scored = score_example(pipeline, examples[i]);
    const std::scoped_lock lock(mutex);
    scores[i] = scored.score;
    without_detector[i] = scored.without_detector;
    abilities.leaves |= scored.abilities.leaves;
    abilities.lesions |= scored.abilities.lesions;
    if (scored.no_leaf) ++no_leaf;
    if (!scored.failure.empty()) failures.insert(scored.failure);
    seconds += scored.seconds;
    ++done;
    progress("eval", done / static_cast<double>(examples.size()),
             fmt::format("{}/{} photos", done, examples.size()));
  });

  Json figures{{"photos", examples.size()}, {"failed", failures.size()}, {"no_leaf", no_leaf}};
  const GradingScale& scale = pipeline.measurer().scale();
  figures.update(summarize(scores, abilities, scale));
  if (std::ranges::any_of(without_detector,
                          [](const PhotoScore& score) { return !score.label.empty(); })) {
    figures["accuracy_without_detector"] =
        summarize(without_detector, {.label = true}, scale).at("accuracy");
  }
  figures["seconds_per_photo"] = ratio(seconds, done).value_or(0);
  figures["failures"] = failures;
  return figures;
}

}  // namespace phyto
