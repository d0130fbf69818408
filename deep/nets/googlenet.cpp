// GoogLeNet, with batch normalization in place of its auxiliary classifiers.

#include <array>

#include "deep/nets/built_in.h"

namespace phyto::deep {
namespace {

struct Inception {
  const char* name;
  int point, reduce3, conv3, reduce5, conv5, pool;
};

constexpr std::array<Inception, 9> modules{{
    {"3a", 64, 96, 128, 16, 32, 32},
    {"3b", 128, 128, 192, 32, 96, 64},
    {"4a", 192, 96, 208, 16, 48, 64},
    {"4b", 160, 112, 224, 24, 64, 64},
    {"4c", 128, 128, 256, 24, 64, 64},
    {"4d", 112, 144, 288, 32, 64, 64},
    {"4e", 256, 160, 320, 32, 128, 128},
    {"5a", 256, 160, 320, 32, 128, 128},
    {"5b", 384, 192, 384, 48, 128, 128},
}};

Value build(Builder& net, double width) {
  const auto block = [&](Value from, const std::string& name, int channels, int kernel,
                         int stride = 1) {
    return net.conv_block(from, name, {widened(channels, width), kernel, stride});
  };
  Value x = net.max_pool(block(Builder::input, "conv1", 64, 7, 2), 3, 2, 1);
  x = block(block(x, "conv2", 64, 1), "conv3", 192, 3);
  for (const Inception& m : modules) {
    const std::string name = std::string("inception") + m.name;
    if (name.ends_with('a')) x = net.max_pool(x, 3, 2, 1);
    x = net.concat({block(x, name + ".point", m.point, 1),
                    block(block(x, name + ".reduce3", m.reduce3, 1), name + ".k3", m.conv3, 3),
                    block(block(x, name + ".reduce5", m.reduce5, 1), name + ".k5", m.conv5, 5),
                    block(net.max_pool(x, 3, 1, 1), name + ".pool", m.pool, 1)});
  }
  return net.dropout(net.adaptive_pool(x, 1), 0.4);
}

}  // namespace

Classifier googlenet() { return {build, 224}; }

}  // namespace phyto::deep
