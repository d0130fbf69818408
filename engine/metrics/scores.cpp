#include "engine/metrics/scores.h"

#include "engine/io/json.h"
#include "engine/io/mask_png.h"

namespace phyto {
namespace {

cv::Mat is(const cv::Mat& values, int value) { return values == value; }

cv::Mat tissue_on(const Result& result, const Raster& grid) {
  return result.tissue.pixels.empty() ? cv::Mat1b(grid.pixels.size(), Tissue::background)
                                      : result.tissue.labels_on(grid);
}

void score_pixels(PhotoScore& score, const Truth& truth, const Result& result) {
  if (truth.leaf) {
    const cv::Mat& labels = truth.leaf->pixels;
    const cv::Mat tissue = tissue_on(result, *truth.leaf);
    const cv::Mat counted = ~is(labels, Truth::unknown);
    score.background = count_pixels(is(labels, Truth::no), is(tissue, Tissue::background), counted);
    score.leaf = count_pixels(is(labels, Truth::yes), ~is(tissue, Tissue::background), counted);
    if (truth.lesion) {
      const cv::Mat healthy =
          is(labels, Truth::yes) & is(truth.lesion->labels_on(*truth.leaf), Truth::no);
      score.healthy = count_pixels(healthy, is(tissue, Tissue::healthy), counted);
    }
  }
  if (truth.lesion) {
    const cv::Mat& labels = truth.lesion->pixels;
    const cv::Mat found = is(tissue_on(result, *truth.lesion), Tissue::lesion);
    const cv::Mat counted = ~is(labels, Truth::unknown);
    score.lesion = count_pixels(is(labels, Truth::yes), found, counted);
    score.not_lesion = count_pixels(is(labels, Truth::no), ~found, counted);
  }
}

void score_detection(PhotoScore& score, const std::vector<cv::Rect2d>& boxes, const Result& result,
                     cv::Size photo) {
  const cv::Rect2d frame = cv::Rect({}, photo);
  std::vector<cv::Rect2d> found;
  std::ranges::transform(result.leaves, std::back_inserter(found), &LeafResult::box);
  const Raster boxed = box_mask(boxes, frame, photo);
  score.boxes = count_boxes(boxes, found);
  score.area = count_pixels(boxed.pixels, ~is(tissue_on(result, boxed), Tissue::background));
  score.frame_boxes = count_boxes(boxes, {frame});
  score.frame_area = count_pixels(boxed.pixels, cv::Mat1b(photo, 255));
}

using Part = std::optional<Counts> PhotoScore::*;

// Over the photos that have `required` too.
Counts pooled(const std::vector<PhotoScore>& scores, Part part, Part required = nullptr) {
  Counts sum;
  for (const PhotoScore& score : scores) {
    if (!required || score.*required) sum += (score.*part).value_or(Counts{});
  }
  return sum;
}

void put(Json& figures, const std::string& name, std::optional<double> value) {
  if (value) figures[name] = *value;
}

void put_counts(Json& figures, const std::string& prefix, const Counts& counts) {
  put(figures, prefix + "precision", counts.precision());
  put(figures, prefix + "recall", counts.recall());
  put(figures, prefix + "f1", counts.f1());
}

void put_classes(Json& figures, const std::vector<PhotoScore>& scores) {
  std::map<std::string, Counts> classes;
  Counts all;
  for (const PhotoScore& score : scores) {
    if (score.true_label.empty()) continue;
    const double right = score.label == score.true_label ? 1 : 0;
    all += {.hits = right, .misses = 1 - right};
    classes[score.true_label] += {.hits = right, .misses = 1 - right};
    if (!score.label.empty()) classes[score.label] += {.false_alarms = 1 - right};
  }
  put(figures, "accuracy", all.recall());
  for (const auto& [name, counts] : classes) {
    figures["classes"][name]["photos"] = std::lround(counts.hits + counts.misses);
    put_counts(figures["classes"][name], "", counts);
  }
}

void put_pixels(Json& figures, const std::vector<PhotoScore>& scores, const Abilities& able) {
  const auto mean_of = [&](std::initializer_list<Part> parts, Part required) {
    std::vector<Counts> classes;
    for (const Part part : parts) classes.push_back(pooled(scores, part, required));
    return mean_iou(classes);
  };
  std::optional<double> miou;
  if (able.leaves && able.lesions)
    miou = mean_of({&PhotoScore::background, &PhotoScore::healthy, &PhotoScore::lesion},
                   &PhotoScore::healthy);
  if (!miou && able.leaves) miou = mean_of({&PhotoScore::background, &PhotoScore::leaf}, nullptr);
  if (!miou && able.lesions)
    miou = mean_of({&PhotoScore::not_lesion, &PhotoScore::lesion}, nullptr);
  put(figures, "miou", miou);
  if (able.leaves) put(figures, "leaf_iou", pooled(scores, &PhotoScore::leaf).iou());
  if (!able.lesions) return;
  put(figures, "lesion_iou", pooled(scores, &PhotoScore::lesion).iou());
  put(figures, "lesion_dice", pooled(scores, &PhotoScore::lesion).f1());
}

void put_severity(Json& figures, const std::vector<PhotoScore>& scores, const GradingScale& scale) {
  std::vector<Estimate> pairs;
  std::vector<Estimate> healthy;
  double right_grades = 0;
  for (const PhotoScore& score : scores) {
    if (!score.severity) continue;
    pairs.push_back(*score.severity);
    if (pairs.back().truth == 0) healthy.push_back(pairs.back());
    if (scale.index(pairs.back().truth) == scale.index(pairs.back().estimate)) ++right_grades;
  }
  put(figures, "severity_ccc", concordance(pairs));
  put(figures, "severity_mae", mean_absolute_error(pairs));
  put(figures, "severity_bias", bias(pairs));
  put(figures, "healthy_mean_severity", bias(healthy));
  put(figures, "grade_accuracy", ratio(right_grades, static_cast<double>(pairs.size())));
}

}  // namespace

PhotoScore score_photo(const Truth& truth, const Result& result, cv::Size photo) {
  PhotoScore score{.true_label = truth.label, .label = result.figures.label};
  if (truth.severity_pct)
    score.severity = {*truth.severity_pct, result.figures.severity_pct.value_or(0)};
  score_pixels(score, truth, result);
  if (truth.boxes) score_detection(score, *truth.boxes, result, photo);
  return score;
}

Json summarize(const std::vector<PhotoScore>& scores, const Abilities& abilities,
               const GradingScale& scale) {
  Json figures = Json::object();
  if (abilities.label) put_classes(figures, scores);
  put_pixels(figures, scores, abilities);
  if (abilities.leaves && abilities.lesions) put_severity(figures, scores, scale);
  if (abilities.leaves) {
    put_counts(figures, "box_", pooled(scores, &PhotoScore::boxes));
    put_counts(figures, "area_", pooled(scores, &PhotoScore::area));
    put_counts(figures, "whole_frame_box_", pooled(scores, &PhotoScore::frame_boxes));
    put_counts(figures, "whole_frame_area_", pooled(scores, &PhotoScore::frame_area));
  }
  return figures;
}

}  // namespace phyto
