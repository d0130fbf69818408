// The U-Net decoder: each level joins the upsampled features with its skip connection.

#include <algorithm>

#include "deep/nets/built_in.h"

namespace phyto::deep {

Value climb(Builder& net, const Features& features, const DecoderSpec& spec, const Skip& skip) {
  Value x = features.levels.back().value;
  for (auto level = features.levels.rbegin() + 1; level != features.levels.rend(); ++level) {
    const std::string name = "level" + std::to_string(features.levels.rend() - level);
    const int channels = widened(std::min(512, 64 * level->stride), spec.width);
    const Value joined = skip ? skip(*level, x, name) : level->value;
    // Narrowing before upsampling is the same as after, at a quarter of the cost.
    x = spec.transposed ? net.transposed_conv(x, name + ".up", channels)
                        : net.resize_like(net.conv(x, name + ".up", {channels, 1}), joined);
    x = double_conv(net, net.concat({joined, x}), name, channels, level->stride);
  }
  return x;
}

Decoder unet() {
  return {[](Builder& net, const Features& features, const DecoderSpec& spec) {
    return climb(net, features, spec);
  }};
}

}  // namespace phyto::deep
