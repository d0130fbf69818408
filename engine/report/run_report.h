#pragma once

#include <string>

namespace phyto {

class Pipeline;
class Records;

/// The page on which a run is checked by eye.
std::string run_report(const Records& records, const Pipeline& pipeline,
                       const std::string& pipeline_name);

}  // namespace phyto
