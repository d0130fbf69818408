#include "classical/detect/window_detector.h"

#include <atomic>

#include <fmt/format.h>
#include <opencv2/imgproc.hpp>

#include "classical/features/texture.h"
#include "engine/metrics/counts.h"

namespace phyto::classical {
namespace {

constexpr std::size_t first_tissue_grid = scan_grids.size() - 2;  // Tissue takes the finest two.
constexpr std::size_t tissue_machine = scan_grids.size();
constexpr int mask_side = 64;
constexpr std::size_t most_photos = 2000;

const cv::Rect2d unit_square(0, 0, 1, 1);

// A threshold that adapts to a photo in which nothing quite reaches it.
cv::Mat1b tissue_mask(const cv::Mat1f& map, double threshold) {
  return map > std::min(threshold, 0.9 * cv::norm(map, cv::NORM_INF));
}

// The threshold with the best F1, given the counts that each one leads to.
template <class Count>
float best_threshold(const Count& count) {
  std::pair<double, float> best{-1, 0};
  for (int step = 1; step < 40; ++step) {
    const float threshold = static_cast<float>(step) / 40;
    best = std::max(best, {count(threshold).f1().value_or(0), threshold});
  }
  return best.second;
}

}  // namespace

// A training photo, with its labels as fractions of the image.
struct WindowDetector::Scanned {
  Grids grids;
  Raster mask;
  std::vector<cv::Rect2d> boxes;
};

std::vector<Option> WindowDetector::options() {
  return std::vector<Option>{
             {"size",
              256,
              "The side of the square to which the image is scaled for the scan.",
              {{64, 2048}}},
             {"colour", false, "Whether each cell's mean colour joins its texture."},
             {"hard_negative_rounds",
              2,
              "How often the worst false alarms are added to the training set, while that helps.",
              {{0, 10}}},
             Option{"min_confidence",
                    0.3,
                    "A photo has no leaf unless some region is this likely to be leaf.",
                    {{0, 1}}}
                 .adjustable()} +
         SvmSearch::options("linear");
}

WindowDetector::WindowDetector(const Options& options, Texture texture)
    : texture_(std::move(texture)),
      size_(options.integer("size")),
      colour_(options.flag("colour")),
      min_confidence_(options.number("min_confidence")),
      search_(SvmSearch::from(options)) {
  search_.mining_rounds = options.integer("hard_negative_rounds");
}

WindowDetector::Grids WindowDetector::describe(const cv::Mat& bgr) const {
  const cv::Size fine(32, 32);
  cv::Mat1b grey;
  cv::cvtColor(bgr, grey, cv::COLOR_BGR2GRAY);
  const cv::Mat histograms = texture_.histograms(grey, fine);
  cv::Mat colours;
  resized(bgr, fine).convertTo(colours, CV_32F, 1 / 255.0);
  cv::cvtColor(colours, colours, cv::COLOR_BGR2YCrCb);
  colours -= cv::Scalar::all(0.5);
  Grids grids;
  for (const int grid : scan_grids) {
    std::vector<cv::Mat> parts{texture_.features(pooled(histograms, {grid, grid}))};
    if (colour_) parts.push_back(pooled(colours, {grid, grid}));
    cv::merge(parts, grids.emplace_back());
  }
  return grids;
}

std::vector<WindowDetector::Scanned> WindowDetector::scan(const Samples& samples,
                                                          bool mirrored_too) const {
  const auto photos =
      samples.where(&Example::locates_leaves, most_photos).map([&](const Sample& sample) {
        const Raster image = sample.scene.image({size_, size_});
        const Leaves leaves = sample.truth.leaves(sample.scene.photo.size()).value();
        const Raster fractions{cv::Mat1b(1, 1),
                               {-image.area.x / image.area.width, -image.area.y / image.area.height,
                                1 / image.area.width, 1 / image.area.height}};
        std::vector<Scanned> views{
            {describe(image.pixels),
             {leaves.mask().labels_over(image.area, {mask_side, mask_side}), unit_square}}};
        for (const Leaf& leaf : leaves.items)
          views[0].boxes.push_back(fractions.to_photo(leaf.box));
        if (!mirrored_too) return views;
        cv::Mat flipped;
        cv::flip(image.pixels, flipped, 1);
        Scanned mirrored{describe(flipped), {{}, unit_square}, views[0].boxes};
        cv::flip(views[0].mask.pixels, mirrored.mask.pixels, 1);
        for (cv::Rect2d& box : mirrored.boxes) box.x = 1 - box.br().x;
        views.push_back(mirrored);
        return views;
      });
  std::vector<Scanned> all;
  for (const auto& views : photos) all.insert(all.end(), views.begin(), views.end());
  return all;
}

LabelledRows WindowDetector::examples(const std::vector<Scanned>& photos, std::size_t machine) {
  constexpr std::size_t most_rows = 80000;
  const bool tissue = machine == tissue_machine;
  LabelledRows result;
  for (std::size_t g = tissue ? first_tissue_grid : machine;
       g < (tissue ? scan_grids.size() : machine + 1); ++g) {
    const std::vector<cv::Rect2d> windows = windows_of(scan_grids.at(g));
    const std::size_t step = 1 + (photos.size() * windows.size() / most_rows);
    std::size_t seen = 0;
    for (const Scanned& photo : photos) {
      const cv::Mat1f rows = window_features(photo.grids[g]);
      for (int i = 0; i < rows.rows; ++i) {
        const cv::Rect2d& window = windows[i];
        if (seen++ % step != 0) continue;
        const auto is_framed = [&](const cv::Rect2d& box) { return box_iou(box, window) >= 0.5; };
        result.add(rows.row(i),
                   tissue ? cv::mean(photo.mask.pixels(photo.mask.to_pixels(window)))[0] > 127
                          : std::ranges::any_of(photo.boxes, is_framed));
      }
    }
  }
  return result;
}

cv::Mat1f WindowDetector::Machines::tissue_map(const Grids& grids, cv::Size size) const {
  std::vector<cv::Mat1f> scores;
  for (std::size_t g = first_tissue_grid; g < grids.size(); ++g)
    scores.push_back(tissue.probabilities(window_features(grids[g])));
  return score_map({scan_grids.begin() + first_tissue_grid, scan_grids.end()}, scores, size);
}

std::vector<Detection> WindowDetector::Machines::detections(const Grids& grids) const {
  std::vector<Detection> found;
  for (std::size_t g = 0; g < grids.size(); ++g) {
    const cv::Mat1f scores = whole_leaf[g].probabilities(window_features(grids[g]));
    int row = 0;
    for (const cv::Rect2d& window : windows_of(scan_grids.at(g)))
      found.push_back({window, scores(row++)});
  }
  return found;
}

void WindowDetector::choose_thresholds(Machines& machines, const std::vector<Scanned>& photos) {
  std::vector<cv::Mat1f> maps;
  std::vector<std::vector<Detection>> detections;
  for (const Scanned& photo : photos) {
    maps.push_back(machines.tissue_map(photo.grids, photo.mask.pixels.size()));
    detections.push_back(machines.detections(photo.grids));
  }
  machines.tissue_threshold = best_threshold([&](float threshold) {
    Counts counts;
    for (std::size_t i = 0; i < photos.size(); ++i)
      counts += count_pixels(photos[i].mask.pixels, tissue_mask(maps[i], threshold));
    return counts;
  });
  machines.leaf_threshold = best_threshold([&](float threshold) {
    Counts counts;
    for (std::size_t i = 0; i < photos.size(); ++i)
      counts += count_boxes(photos[i].boxes, suppress_overlaps(detections[i], threshold));
    return counts;
  });
}

Learned WindowDetector::fit(const Samples& training, const FitContext& context) const {
  const std::vector<Scanned> train = scan(training, true);
  if (train.empty()) throw Error("it needs training photos with `boxes`, `leaf_mask` or `mask`");
  const std::vector<Scanned> validation = scan(context.validation, true);
  SvmSearch search = search_;
  search.seed = context.seed;
  std::vector<TunedSvm> tuned(tissue_machine + 1);
  std::atomic<int> done = 0;
  parallel_for(tuned.size(), [&](std::size_t k) {
    const std::size_t i = tissue_machine - k;  // The slowest first.
    tuned[i] = tune_svm(examples(train, i), examples(validation, i), search);
    context.progress(++done / (static_cast<double>(tuned.size()) + 1),
                     "grid search and hard negatives");
  });

  Learned learned;
  Machines machines{.tissue = tuned[tissue_machine].svm};
  machines.tissue.save(learned.weights, "tissue");
  learned.facts["SVM for leaf tissue"] = tuned[tissue_machine].summary;
  for (std::size_t g = 0; g < scan_grids.size(); ++g) {
    machines.whole_leaf.push_back(tuned[g].svm);
    tuned[g].svm.save(learned.weights, fmt::format("leaf{}", scan_grids.at(g)));
    learned.facts[fmt::format("SVM for whole leaves, at {:3} % of the side",
                              100 * window_cells / scan_grids.at(g))] = tuned[g].summary;
  }
  choose_thresholds(machines, validation.empty() ? train : validation);
  learned.weights.tensors["thresholds"] =
      Tensor::list({machines.tissue_threshold, machines.leaf_threshold});
  learned.facts["Thresholds"] = fmt::format("tissue {}, further leaves {}",
                                            machines.tissue_threshold, machines.leaf_threshold);
  return learned;
}

void WindowDetector::load(const Weights& weights) {
  const int features =
      window_feature_count(describe(cv::Mat3b::zeros(mask_side, mask_side))[0].channels());
  const std::vector<float>& thresholds = weights.tensor("thresholds", {2}).values;
  machines_ = {Svm::load(weights, "tissue", features), {}, thresholds[0], thresholds[1]};
  for (const int grid : scan_grids)
    machines_.whole_leaf.push_back(Svm::load(weights, fmt::format("leaf{}", grid), features));
}

void WindowDetector::run(Scene& scene) const {
  if (colour_) scene.require_colour();
  const Raster image = scene.image({size_, size_});
  const Grids grids = describe(image.pixels);
  const cv::Mat1f map = machines_.tissue_map(grids, image.pixels.size());
  Raster mask = image.with(tissue_mask(map, machines_.tissue_threshold));
  std::vector<cv::Rect2d> boxes;
  if (cv::norm(map, cv::NORM_INF) >= min_confidence_) {
    const Raster fractions = image.with(cv::Mat1b(1, 1));
    for (const cv::Rect2d& window :
         suppress_overlaps(machines_.detections(grids), machines_.leaf_threshold)) {
      boxes.push_back(fractions.to_photo(window));
      // The middle of a leaf's window is leaf, whatever the smaller windows say.
      const cv::Rect2d middle(window.x + (window.width / 4), window.y + (window.height / 4),
                              window.width / 2, window.height / 2);
      cv::ellipse(mask.pixels,
                  cv::RotatedRect((middle.tl() + middle.br()) * (size_ / 2.0),
                                  middle.size() * static_cast<double>(size_), 0),
                  255, cv::FILLED);
    }
  }
  scene.leaves = Leaves::from_boxes(boxes, mask);
}

}  // namespace phyto::classical
