#pragma once

#include "deep/graph/backend.h"
#include "engine/pipeline/registry.h"

namespace phyto::deep {

Exporter onnx_exporter();
void add_onnx_stages(Registry& registry);

}  // namespace phyto::deep
