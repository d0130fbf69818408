// SegNet: no skip connections. It undoes the encoder's max pools at the places they chose; an
// encoder that strides instead has no such places, so its features are interpolated.

#include <algorithm>

#include "deep/nets/built_in.h"

namespace phyto::deep {
namespace {

Value build(Builder& net, const Features& features, const DecoderSpec& spec) {
  Value x = features.levels.back().value;
  for (auto level = features.levels.rbegin() + 1; level != features.levels.rend(); ++level) {
    const std::string name = "level" + std::to_string(features.levels.rend() - level);
    const int channels = features.max_pooled
                             ? net.channels(level->value)
                             : widened(std::min(512, 32 * level->stride), spec.width);
    x = net.conv_block(x, name + ".narrow", {channels});
    x = net.conv_block(net.apply(features.max_pooled ? Op::unpool : Op::resize, {x, level->value}),
                       name, {channels});
  }
  return x;
}

}  // namespace

Decoder segnet() { return {build}; }

}  // namespace phyto::deep
