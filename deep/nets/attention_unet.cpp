// A U-Net whose skip connections pass through attention gates, driven by the next coarser level.

#include <algorithm>

#include "deep/nets/built_in.h"

namespace phyto::deep {
namespace {

Value build(Builder& net, const Features& features, const DecoderSpec& spec) {
  return climb(
      net, features, spec, [&](const Level& level, Value coarser, const std::string& name) {
        const int inner = std::max(4, widened(net.channels(level.value) / 2, spec.width));
        const Value skip = net.tap(level.value, name + "-skip");
        const Value signal = net.conv(coarser, name + ".gate.signal",
                                      {.channels = inner, .kernel = 1, .bias = true});
        const Value both =
            net.apply(Op::add, {net.conv(skip, name + ".gate.skip", {inner, 1, 2}), signal});
        const Value score = net.conv(net.apply(Op::gelu, {both}), name + ".gate.score",
                                     {.channels = 1, .kernel = 1, .bias = true, .gain = 0.1F});
        const Value gate =
            net.tap(net.resize_like(net.apply(Op::sigmoid, {score}), skip), name + "-gate");
        return net.tap(net.apply(Op::multiply, {skip, gate}), name + "-gated");
      });
}

}  // namespace

Decoder attention_unet() { return {build}; }

}  // namespace phyto::deep
