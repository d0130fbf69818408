#pragma once

#include <functional>

#include "engine/core/parallel.h"
#include "engine/data/truth.h"
#include "engine/scene/scene.h"

namespace phyto {

/// A labelled photo that has passed through the stages before the one that is learning.
struct Sample {
  Scene scene;
  Truth truth;
};

/// A source of samples that can be read many times, from many threads.
class Samples {
 public:
  /// `prepare` runs the earlier stages. `changes_image` says whether any of them gives the image.
  explicit Samples(Examples examples, std::function<void(Sample&)> prepare = {},
                   bool changes_image = false)
      : examples_(std::move(examples)),
        prepare_(std::move(prepare)),
        changes_image_(changes_image) {}

  std::size_t size() const { return examples_.size(); }
  bool empty() const { return examples_.empty(); }
  /// Which labels each has, known without reading it.
  const Examples& examples() const { return examples_; }
  /// The sorted class names. Throws Error if there are under two.
  std::vector<std::string> classes_to_learn() const;
  /// If not, a stage may as well change the lighting of a sample it has already read.
  bool changes_image() const { return changes_image_; }

  /// Reads a sample afresh and hands it to `use`; an Error from either is given the photo's name.
  /// The photo is multiplied by `gain` before any stage sees it.
  void visit(std::size_t index, const std::function<void(const Sample&)>& use,
             double gain = 1) const;
  /// `describe(sample)` of every sample, in order, worked out in parallel.
  template <class Describe>
  auto map(const Describe& describe) const {
    std::vector<std::invoke_result_t<Describe, const Sample&>> results(size());
    parallel_for(size(), [&](std::size_t i) {
      visit(i, [&](const Sample& sample) { results[i] = describe(sample); });
    });
    return results;
  }
  /// Those with the labels a stage can use; at most `limit`, evenly spread.
  Samples where(const std::function<bool(const Example&)>& usable,
                std::size_t limit = SIZE_MAX) const;

 private:
  Examples examples_;
  std::function<void(Sample&)> prepare_;
  bool changes_image_;
};

}  // namespace phyto
