#include "engine/run/train.h"

#include <fmt/format.h>

#include "engine/core/interrupt.h"
#include "engine/core/stopwatch.h"
#include "engine/io/safetensors.h"
#include "engine/pipeline/model_folder.h"
#include "engine/report/pages.h"
#include "engine/run/evaluate.h"
#include "engine/run/hardware.h"
#include "engine/run/training_job.h"

namespace phyto {
namespace {

struct TrainingData {
  TrainingSplit split;
  Json sets = Json::array();
  std::set<std::string> photos;  // Checksums.
  std::string fingerprint;
};

void take_checksums(TrainingData& data) {
  for (const Examples* examples : {&data.split.training, &data.split.validation}) {
    for (const Example& example : *examples) {
      const std::string photo = checksum(read_file(example.image));
      data.photos.insert(photo);
      std::string state = fmt::format("{} {} {} {}", data.fingerprint, photo, example.label,
                                      examples == &data.split.training);
      for (const fs::path& file :
           {example.mask, example.leaf_mask, example.lesion_mask, example.boxes}) {
        state += file.empty() ? "-" : checksum(read_file(file));
      }
      data.fingerprint = checksum(state);
    }
  }
}

TrainingData gather(const TrainRequest& request) {
  TrainingData data;
  for (const fs::path& path : request.datasets) {
    const Examples dataset = read_dataset(path);
    TrainingSplit split;
    try {
      split = training_split(dataset, request.seed);
    } catch (const Error& error) {
      throw Error("cannot train on " + path.string() + ": " + error.what());
    }
    // The name alone: a model is passed on, and its maker's folders are nobody's business.
    data.sets.push_back({{"name", fs::canonical(path).filename()},
                         {"training_photos", split.training.size()},
                         {"validation_photos", split.validation.size()}});
    std::ranges::move(split.training, std::back_inserter(data.split.training));
    std::ranges::move(split.validation, std::back_inserter(data.split.validation));
  }
  take_checksums(data);
  return data;
}

// Runs one earlier stage on a sample, unless labels can stand in for all that it gives.
void pass_through(const Pipeline& pipeline, std::size_t index, Sample& sample, bool use_truth) {
  const std::vector<Slot>& gives = pipeline.spec().stages[index].type->info.gives;
  const Truth& truth = sample.truth;
  const auto is_labelled = [&](Slot slot) {
    return use_truth && ((slot == Slot::leaves && (truth.leaf || truth.boxes)) ||
                         (slot == Slot::lesions && truth.lesion));
  };
  if (gives.empty() || !std::ranges::all_of(gives, is_labelled))
    pipeline.run_stage(index, sample.scene);
  for (const Slot slot : gives) {
    if (!is_labelled(slot)) continue;
    if (slot == Slot::leaves) {
      sample.scene.leaves = truth.leaves(sample.scene.photo.size());
    } else if (truth.lesion) {
      sample.scene.lesions =
          truth.lesion->with(truth.lesion->pixels == static_cast<int>(Truth::yes));
    }
  }
}

Samples samples_for(const Pipeline& pipeline, std::size_t learner, const Examples& examples) {
  const std::vector<StageSpec>& stages = pipeline.spec().stages;
  const bool use_truth = stages[learner].options.text("learn_from") == "truth";
  bool changes_image = false;
  for (std::size_t i = 0; i < learner; ++i)
    changes_image |= std::ranges::count(stages[i].type->info.gives, Slot::image) > 0;
  const auto prepare = [&pipeline, learner, use_truth](Sample& sample) {
    for (std::size_t i = 0; i < learner; ++i) pass_through(pipeline, i, sample, use_truth);
  };
  return Samples(examples, prepare, changes_image);
}

// Time that one stage leaves unused goes to the later ones.
Budget share_of(const Budget& whole, const PipelineSpec& spec, std::size_t learner, double spent) {
  if (!whole.seconds) return whole;
  constexpr double for_fitting = 0.96;  // The rest is for scoring and writing the model.
  double shares = 0;
  for (std::size_t i = learner; i < spec.stages.size(); ++i) {
    if (spec.stages[i].type->learns) shares += spec.stages[i].options.number("budget_share");
  }
  return {.seconds = std::max(0.0, (for_fitting * *whole.seconds) - spent) *
                     spec.stages[learner].options.number("budget_share") / shares};
}

std::string curve_rows(const std::string& id, const std::vector<CurvePoint>& curve) {
  const auto cell = [](std::optional<double> value) {
    return value ? fmt::format("{:.5g}", *value) : "";
  };
  std::string rows;
  for (const CurvePoint& point : curve) {
    rows += fmt::format("{},{},{:.1f},{:.5g},{:.5g},{},{}\n", id, point.step, point.seconds,
                        point.learning_rate, point.loss, cell(point.validation_loss),
                        cell(point.validation_figure));
  }
  return rows;
}

TrainingJob::FinishedStage fit_stage(const Pipeline& pipeline, std::size_t index,
                                     const TrainingData& data, const FitContext& context) {
  const std::string& id = pipeline.spec().stages[index].id;
  const Stopwatch watch;
  try {
    const Learned learned = dynamic_cast<const LearningStage&>(pipeline.stage(index))
                                .fit(samples_for(pipeline, index, data.split.training), context);
    const double seconds =
        std::max(watch.seconds(), learned.curve.empty() ? 0 : learned.curve.back().seconds);
    return {to_safetensors(learned.weights),
            {{"id", id},
             {"seconds", seconds},
             {"facts", learned.facts},
             {"classes", learned.classes},
             {"curve", curve_rows(id, learned.curve)}}};
  } catch (const Error& error) {
    throw Error(fmt::format("stage '{}': {}", id, error.what()));
  }
}

std::string in_words(const Budget& budget) {
  if (budget.seconds) return fmt::format("{:g} minutes", *budget.seconds / 60);
  return budget.steps ? fmt::format("{} steps", *budget.steps) : "the pipeline's own";
}

}  // namespace

Json train(Pipeline& pipeline, const TrainRequest& request, const Progress& progress) {
  const Stopwatch watch;
  const PipelineSpec& spec = pipeline.spec();
  if (!spec.learns())
    throw Error("'" + request.pipeline_name +
                "' has no stage that learns; use it as it is with analyze or eval");
  const TrainingData data = gather(request);
  const TrainingJob job(
      request.output,
      checksum(fmt::format("{} {} {} {}", pipeline.fingerprint(), data.fingerprint, request.seed,
                           in_words(request.budget))),
      request.overwrite);

  double spent = watch.seconds();
  std::map<std::string, std::string> weights;
  std::set<std::string> classes;
  std::string curves = "stage,step,seconds,learning_rate,loss,validation_loss,validation_figure\n";
  Json stages = Json::array();
  for (std::size_t i = 0; i < spec.stages.size(); ++i) {
    if (!spec.stages[i].type->learns) continue;
    const std::string& id = spec.stages[i].id;
    auto stage = job.finished(id);
    if (!stage) {
      const auto report = [&](double done, const std::string& status) {
        stop_if_requested();
        progress("train " + id, done, status);
      };
      report(0, "reading photos");
      const Samples validation = samples_for(pipeline, i, data.split.validation);
      stage = fit_stage(pipeline, i, data,
                        {validation, static_cast<std::uint64_t>(request.seed),
                         share_of(request.budget, spec, i, spent), job.stage_folder(id), report});
      job.finish(id, *stage);
      progress("train " + id, 1, "done");
    }
    pipeline.load(i, stage->weights);
    weights[id] = std::move(stage->weights);
    spent += stage->about.at("seconds").get<double>();
    classes.merge(stage->about.at("classes").get<std::set<std::string>>());
    curves += stage->about.at("curve");
    stage->about.erase("curve");
    stages.push_back(stage->about);
  }

  Json validation = evaluate(pipeline, data.split.validation, progress);
  validation.erase("failures");
  const Json about{{"pipeline", fs::path(request.pipeline_name).filename()},
                   {"description", spec.description},
                   {"classes", classes},
                   {"training",
                    {{"data", data.sets},
                     {"seed", request.seed},
                     {"budget", in_words(request.budget)},
                     {"seconds", spent},
                     {"hardware", hardware(request.device)}}},
                   {"stages", stages},
                   {"validation", validation}};
  write_file(request.output / "curves.csv", curves);
  write_file(request.output / "CARD.md", render("card.md", about));
  ModelFolder::write(request.output, pipeline, weights, data.photos, about);
  job.close();
  return validation;
}

}  // namespace phyto
