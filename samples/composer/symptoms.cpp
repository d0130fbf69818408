// Painted symptoms: from a few specks to a leaf that is nearly dead, in the colours that they take.

#include "samples/composer/composer.h"

namespace phyto::samples {
namespace {

struct Colours {
  cv::Vec3f rim;
  cv::Vec3f centre;
};

const std::vector<Colours>& palette() {
  static const std::vector<Colours> colours{
      {{35, 55, 90}, {70, 105, 140}},      // Brown.
      {{50, 70, 95}, {85, 100, 120}},      // Grey-brown.
      {{25, 28, 34}, {38, 44, 54}},        // Black.
      {{40, 50, 95}, {150, 175, 195}},     // A pale centre in a dark ring.
      {{60, 150, 185}, {135, 180, 215}},   // Straw.
      {{110, 155, 195}, {160, 190, 220}},  // Bleached.
      {{45, 165, 175}, {50, 190, 215}},    // Yellow.
      {{45, 165, 185}, {45, 80, 125}},     // Brown in a yellow ring.
      {{30, 140, 215}, {25, 85, 170}},     // Rust.
      {{55, 150, 150}, {45, 110, 135}},    // Bronzed.
      {{55, 40, 95}, {60, 65, 140}},       // Purple and red.
      {{185, 200, 195}, {222, 228, 228}},  // Mildew.
  };
  return colours;
}

// Over 0 on `share` of the leaf, and greater further inside a lesion.
cv::Mat1f lesion_depth(const cv::Mat1b& leaf, double share, double grain, cv::RNG& random) {
  const cv::Size size = leaf.size();
  const double streak = size.aspectRatio() > 5 ? between(1, 5, random) : 1;
  cv::Mat1f depth = noise({cvCeil(size.width / streak), size.height}, grain, random);
  cv::resize(depth, depth, size);
  depth += random.uniform(0.05, 0.3) * noise(size, std::max(2.0, grain / 4), random) +
           random.uniform(0.0, 0.8) * noise(size, size.width / 2.0, random);
  std::vector<float> inside;
  for (int i = 0; i < size.area(); ++i) {
    if (leaf(i) != 0) inside.push_back(depth(i));
  }
  const auto edge = inside.begin() + static_cast<std::ptrdiff_t>(
                                         (1 - share) * static_cast<double>(inside.size() - 1));
  std::ranges::nth_element(inside, edge);
  return depth - *edge;
}

}  // namespace

void add_symptoms(Labelled& leaf, cv::RNG& random) {
  const cv::Size size = leaf.photo.size();
  const double share =
      chance(0.25, random) ? random.uniform(0.3, 0.99) : between(0.01, 0.3, random);
  const double grain = between(3, std::max(12.0, size.width / 4.0), random);
  const cv::Mat1f depth = lesion_depth(leaf.tissue, share, grain, random);
  const cv::Mat lesions = (depth > 0) & (leaf.tissue > 0);

  const Colours& colours = any_of(palette(), random);
  cv::Mat3f dead(size, varied(colours.rim, 0.09F, random));
  blend(dead, varied(colours.centre, 0.09F, random), depth * between(1, 5, random));
  if (share > 0.2)
    blend(dead, varied(any_of(palette(), random).centre, 0.09F, random),
          noise(size, 30, random) - 0.7);
  // Veins and folds show through, as they do in dead tissue.
  cv::Mat3f picture = leaf.photo;
  cv::Mat1f relief;
  cv::cvtColor(picture, relief, cv::COLOR_BGR2GRAY);
  cv::pow((relief + 10) / (cv::mean(relief, leaf.tissue)[0] + 10), random.uniform(0.3, 0.9),
          relief);
  shade(dead, cv::min(relief, 1.3) + random.uniform(0.02, 0.1) * noise(size, 2, random) +
                  random.uniform(0.02, 0.12) * noise(size, 8, random));

  if (chance(0.4, random))
    blend(picture, varied({50, 160, 145}, 0.08F, random), soft(lesions, 1 + (grain / 10)));
  const cv::Mat1f amount =
      soft(lesions, between(0.4, 1 + (grain / 25), random)) * random.uniform(0.85, 1.0);
  shade(picture, 1 - amount);
  shade(dead, amount);
  leaf.photo = cv::Mat(picture + dead);
  leaf.tissue.setTo(Tissue::lesion, lesions);
}

}  // namespace phyto::samples
