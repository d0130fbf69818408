// Lays leaves and other things on a ground, and photographs them.

#include "samples/composer/composer.h"

namespace phyto::samples {
namespace {

class Table {
 public:
  Table(cv::Mat3f ground, cv::RNG& random)
      : picture_(std::move(ground)),
        tissue_(picture_.size(), uchar{0}),
        random_(random),
        light_(random.uniform(-8.0, 8.0), random.uniform(-8.0, 8.0)),
        shadow_(chance(0.35, random) ? 0 : random.uniform(0.1, 0.85)),
        shadow_blur_(between(0.8, 6, random)) {}

  void lay(const Labelled& thing, bool is_leaf, cv::Point2d centre, double degrees) {
    const double angle = degrees * CV_PI / 180;
    const auto placed = [&](const cv::Mat& source, cv::Point2d at, int interpolation, int border) {
      const cv::Vec2d half((source.cols - 1) / 2.0, (source.rows - 1) / 2.0);
      const cv::Matx22d turn(std::cos(angle), -std::sin(angle), std::sin(angle), std::cos(angle));
      const cv::Vec2d offset = cv::Vec2d(at) - turn * half;
      cv::Mat result;
      cv::warpAffine(
          source, result,
          cv::Matx23d(turn(0, 0), turn(0, 1), offset[0], turn(1, 0), turn(1, 1), offset[1]),
          picture_.size(), interpolation, border);
      return result;
    };
    const cv::Mat tissue = placed(thing.tissue, centre, cv::INTER_NEAREST, cv::BORDER_CONSTANT);
    if (shadow_ > 0)
      shade(picture_, 1 - shadow_ * soft(placed(thing.tissue > 0, centre + light_,
                                                cv::INTER_NEAREST, cv::BORDER_CONSTANT),
                                         shadow_blur_));
    const cv::Mat1f cover = soft(tissue > 0, 0.6);
    cv::Mat3f colours = placed(thing.photo, centre, cv::INTER_LINEAR, cv::BORDER_REPLICATE);
    shade(picture_, 1 - cover);
    shade(colours, cover);
    picture_ += colours;
    // A seam of ground along each leaf's edge keeps it apart from those under it.
    cv::Mat seam;
    cv::dilate(tissue, seam, cv::getStructuringElement(cv::MORPH_ELLIPSE, {11, 11}));
    tissue_.setTo(0, is_leaf ? seam : tissue);
    if (is_leaf) tissue.copyTo(tissue_, tissue);
  }

  cv::Point2d anywhere(double margin) {
    return cv::Point2d{random_.uniform(margin, 1 - margin), random_.uniform(margin, 1 - margin)} *
           scene_side;
  }

  Labelled photograph() {
    shade(picture_, 1 + random_.uniform(0.0, 0.1) * noise(picture_.size(), 200, random_));
    if (chance(0.4, random_)) cv::GaussianBlur(picture_, picture_, {}, between(0.4, 1.3, random_));
    return {picture_, tissue_};
  }

 private:
  cv::Mat3f picture_;
  cv::Mat1b tissue_;
  cv::RNG& random_;
  cv::Point2d light_;
  double shadow_;
  double shadow_blur_;
};

void lay_in_rows(Table& table, const Sources& sources, bool blades, cv::RNG& random) {
  const int columns = blades ? random.uniform(2, 7) : random.uniform(2, 4);
  const int rows = blades ? 1 : 2;
  for (int i = 0; i < rows * columns; ++i) {
    const int row = i / columns;
    const double length =
        scene_side * (blades ? random.uniform(0.7, 1.5) : random.uniform(0.3, 0.48));
    table.lay(random_leaf(sources, length, blades, random), true,
              cv::Point2d((i % columns + 0.5) / columns, (row + 0.5) / rows) * scene_side,
              random.gaussian(blades ? 3 : 15) + 90);
  }
}

// Leaflets around a stalk, as like one another as a plant's own are.
void lay_compound_leaf(Table& table, const Sources& sources, cv::RNG& random) {
  const cv::Point2d stalk = table.anywhere(0.3);
  const Labelled leaflet = random_leaf(sources, random.uniform(150, 330), false, random);
  for (int left = random.uniform(0, 7); left > 0; --left)
    table.lay({leaflet.photo * random.uniform(0.6, 1.15), leaflet.tissue}, true,
              table.anywhere(-0.1), random.uniform(0.0, 360.0));
  double degrees = random.uniform(0.0, 360.0);
  for (int i = 0; i < 3; ++i) {
    degrees += random.uniform(70, 125);
    const cv::Point2d outward(std::cos(degrees * CV_PI / 180), std::sin(degrees * CV_PI / 180));
    table.lay({leaflet.photo * random.uniform(0.85, 1.15), leaflet.tissue}, true,
              stalk + (outward * (leaflet.photo.cols * 0.48)), degrees);
  }
}

}  // namespace

Labelled compose(const Sources& sources, cv::RNG& random) {
  const bool natural = chance(0.5, random);
  Table table(natural ? natural_ground(sources, random) : plain_ground(random), random);
  const auto turn = [&] {
    return chance(0.5, random) ? random.uniform(0.0, 360.0)
                               : (90 * random.uniform(0, 4)) + random.gaussian(3);
  };
  while (chance(0.42, random))
    table.lay(random_object(random), false, table.anywhere(0.05), turn());
  const double kind = random.uniform(0.0, 1.0);
  if (kind < (natural ? 0.25 : 0.45)) {
    const bool blade = chance(0.3, random);
    table.lay(random_leaf(sources, blade ? random.uniform(450, 1100) : between(220, 620, random),
                          blade, random),
              true, table.anywhere(0.4), turn());
  } else if (kind < (natural ? 0.3 : 0.85)) {
    lay_in_rows(table, sources, chance(0.4, random), random);
  } else if (kind < 0.93) {
    for (int left = natural ? random.uniform(0, 3) : random.uniform(1, 5); left > 0; --left)
      table.lay(random_leaf(sources, between(130, 330, random), chance(0.1, random), random), true,
                table.anywhere(0.05), turn());
    if (natural) lay_compound_leaf(table, sources, random);
  }
  if (chance(0.15, random)) table.lay(random_object(random), false, table.anywhere(0), turn());
  return table.photograph();
}

}  // namespace phyto::samples
