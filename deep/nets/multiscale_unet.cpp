// A U-Net whose encoder blocks run 3 x 3, 5 x 5 and 7 x 7 convolutions side by side. An encoder
// with blocks of its own gets them on its skip connections instead.

#include <algorithm>

#include "deep/nets/built_in.h"

namespace phyto::deep {
namespace {

Value multiscale_block(Builder& net, Value x, const std::string& name, int channels, int stride) {
  const int branch = std::max(1, channels / 2);
  std::vector<Value> branches;
  for (const int k : {3, 5, 7}) {
    const std::string part = name + ".k" + std::to_string(k);
    if (stride == 4) {
      const Value across =
          net.conv_block(x, part + ".row", {.channels = branch, .kernel = 1, .kernel_width = k});
      branches.push_back(net.conv_block(across, part + ".column",
                                        {.channels = branch, .kernel = k, .kernel_width = 1}));
    } else {
      branches.push_back(net.conv_block(x, part, {branch, k}));
    }
  }
  return net.conv_block(net.concat(branches), name + ".join", {channels, 1});
}

Value build(Builder& net, const Features& features, const DecoderSpec& spec) {
  if (features.used_block) return climb(net, features, spec);
  return climb(net, features, spec,
               [&](const Level& level, Value /*coarser*/, const std::string& name) {
                 return multiscale_block(net, level.value, name + ".multiscale",
                                         widened(64 * level.stride, spec.width), level.stride);
               });
}

}  // namespace

Decoder multiscale_unet() { return {.build = build, .encoder_block = multiscale_block}; }

}  // namespace phyto::deep
