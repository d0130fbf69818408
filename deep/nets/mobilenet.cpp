// MobileNet, version 1: thirteen depthwise separable convolutions.

#include "deep/nets/built_in.h"

namespace phyto::deep {
namespace {

Features build(Builder& net, const EncoderSpec& spec) {
  LevelList levels(net, spec);
  levels.begin(64);
  Value x = net.conv_block(Builder::input, "stem", {widened(32, spec.width), 3, levels.halve()});
  x = levels.end(net.separable_block(x, "encoder64", {widened(64, spec.width)}));
  for (int channels = 128; channels <= 1024 && levels.begin(channels); channels *= 2) {
    const int stride = levels.halve();
    for (int i = 0; i < (channels == 512 ? 6 : 2); ++i) {
      x = net.separable_block(
          x, "encoder" + std::to_string(channels) + "." + std::to_string(i),
          {widened(channels, spec.width), 3, i == 0 ? stride : 1, levels.dilation()});
    }
    x = levels.end(x);
  }
  return levels.finish();
}

}  // namespace

Encoder mobilenet() { return {build}; }

}  // namespace phyto::deep
