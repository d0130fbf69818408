// Our light decoder: a U-Net that narrows each skip and adds it rather than joining it, so that
// nearly all of the work stays in the pretrained encoder.

#include "deep/nets/built_in.h"

namespace phyto::deep {
namespace {

Value build(Builder& net, const Features& features, const DecoderSpec& spec) {
  Value x = 0;
  for (std::size_t i = features.levels.size(); i > 0; --i) {
    const std::string name = "level" + std::to_string(i);
    const int channels = widened(16 * static_cast<int>(i), spec.width);
    const Value skip = net.conv_block(features.levels[i - 1].value, name + ".skip", {channels, 1});
    if (i == features.levels.size()) {
      x = skip;
      continue;
    }
    const Value coarser = net.resize_like(net.conv(x, name + ".up", {channels, 1}), skip);
    x = net.conv_block(net.apply(Op::add, {skip, coarser}), name, {channels});
  }
  return x;
}

}  // namespace

Decoder pyramid() { return {build}; }

}  // namespace phyto::deep
