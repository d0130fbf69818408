// Xception as DeepLabV3+ aligns it: strided separable convolutions for pools, and 16 middle blocks.

#include "deep/nets/built_in.h"

namespace phyto::deep {
namespace {

// Three separable convolutions and a shortcut.
Value block(Builder& net, Value x, const std::string& name, const Conv& last) {
  Value shortcut = x;
  if (last.stride != 1 || net.channels(x) != last.channels) {
    shortcut = net.norm(net.conv(x, name + ".shortcut", {last.channels, 1, last.stride}),
                        name + ".shortcut_norm");
  }
  for (const char* part : {".0", ".1"})
    x = net.separable_block(x, name + part, {.channels = last.channels, .dilation = last.dilation});
  return net.apply(Op::add, {net.separable_block(x, name + ".2", last), shortcut});
}

Features build(Builder& net, const EncoderSpec& spec) {
  const auto wide = [&](int channels) { return widened(channels, spec.width); };
  LevelList levels(net, spec);
  levels.begin(64);
  Value x = net.conv_block(Builder::input, "stem.0", {wide(32), 3, levels.halve()});
  x = levels.end(net.conv_block(x, "stem.1", {wide(64)}));
  for (const int channels : {128, 256, 728, 1024}) {
    if (!levels.begin(channels == 1024 ? 2048 : channels)) break;
    const std::string name = "encoder" + std::to_string(channels);
    const int dilation = levels.dilation();
    x = block(net, x, name, {wide(channels), 3, levels.halve(), dilation});
    for (int i = 0; channels == 728 && i < 16; ++i)
      x = block(net, x, "middle" + std::to_string(i), {wide(728), 3, 1, levels.dilation()});
    for (int i = 0; channels == 1024 && i < 3; ++i) {
      x = net.separable_block(x, "exit" + std::to_string(i),
                              {wide(i < 2 ? 1536 : 2048), 3, 1, levels.dilation()});
    }
    x = levels.end(x);
  }
  return levels.finish();
}

}  // namespace

Encoder xception() { return {build}; }

}  // namespace phyto::deep
