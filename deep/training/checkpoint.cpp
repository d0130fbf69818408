#include "deep/training/checkpoint.h"

#include <nlohmann/json.hpp>

#include "engine/io/safetensors.h"

namespace phyto::deep {
namespace {

constexpr std::string_view file_name = "checkpoint.safetensors";
constexpr std::string_view best_prefix = "best.";

std::optional<double> number_or_none(const nlohmann::json& value) {
  return value.is_null() ? std::nullopt : std::optional(value.get<double>());
}

auto numbers(auto& at) {
  return std::tie(at.step, at.seconds, at.started_at, at.loss_sum, at.check_seconds, at.plateaus,
                  at.plateau_at, at.best_at, at.best_step, at.best.figure, at.best.loss);
}

}  // namespace

std::optional<Checkpoint> Checkpoint::read(const fs::path& folder) {
  if (!fs::exists(folder / file_name)) return std::nullopt;
  Weights stored = read_safetensors(folder / file_name);
  Checkpoint checkpoint;
  const auto values = nlohmann::json::parse(stored.note("numbers"));
  std::size_t place = 0;
  std::apply([&](auto&... number) { (values.at(place++).get_to(number), ...); },
             numbers(checkpoint));
  for (const auto& point : nlohmann::json::parse(stored.note("curve"))) {
    checkpoint.curve.push_back({point.at(0), point.at(1), point.at(2), point.at(3),
                                number_or_none(point.at(4)), number_or_none(point.at(5))});
  }
  for (auto& [name, tensor] : stored.tensors) {
    (name.starts_with(best_prefix) ? checkpoint.best_weights[name.substr(best_prefix.size())]
                                   : checkpoint.learner[name]) = std::move(tensor);
  }
  return checkpoint;
}

void Checkpoint::write(const fs::path& folder) const {
  Weights stored{learner};
  for (const auto& [name, tensor] : best_weights)
    stored.tensors[std::string(best_prefix) + name] = tensor;
  nlohmann::json points = nlohmann::json::array();
  // JSON writes a NaN as null.
  for (const CurvePoint& point : curve) {
    points.push_back({point.step, point.seconds, point.learning_rate, point.loss,
                      point.validation_loss.value_or(NAN), point.validation_figure.value_or(NAN)});
  }
  stored.notes["numbers"] =
      std::apply([](const auto&... number) { return nlohmann::json::array({number...}); },
                 numbers(*this))
          .dump();
  stored.notes["curve"] = points.dump();
  write_file(folder / file_name, to_safetensors(stored));
}

}  // namespace phyto::deep
