// U-Net's own encoder: five levels of 64 to 1,024 channels, with max pools between them.

#include "deep/nets/built_in.h"

namespace phyto::deep {
namespace {

Features build(Builder& net, const EncoderSpec& spec) {
  const Block block = spec.block ? spec.block : double_conv;
  LevelList levels(net, spec);
  Value x = Builder::input;
  int stride = 1;
  for (int channels = 64; channels <= 1024 && levels.begin(channels); channels *= 2) {
    if (channels > 64 && levels.halve() == 2) {
      x = net.max_pool(x, 2, 2);
      stride *= 2;
    }
    x = levels.end(
        block(net, x, "encoder" + std::to_string(channels), widened(channels, spec.width), stride));
  }
  Features features = levels.finish();
  features.max_pooled = true;
  features.used_block = true;
  return features;
}

}  // namespace

Encoder plain_encoder() { return {build}; }

}  // namespace phyto::deep
