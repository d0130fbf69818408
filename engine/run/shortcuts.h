#pragma once

#include "engine/data/example.h"
#include "engine/pipeline/pipeline.h"

namespace phyto {

/// The learned weights of a stage, and the faster ways to run that it offers.
struct Offer {
  std::size_t stage = 0;
  Weights weights;
  std::vector<std::string> shortcuts;
};

/// Notes in the weights the first shortcut that, on the validation photos, loses under 0.005 of IoU
/// or accuracy and moves severity by under 0.2 points on average. The stages take it together, and
/// stay loaded. Returns what was found, in words.
std::string approve_shortcut(Pipeline& pipeline, std::vector<Offer>& offers,
                             const Examples& validation);

}  // namespace phyto
