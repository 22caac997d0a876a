// The files in tests/saved, and a folder to write in.
#pragma once

#include <algorithm>
#include <filesystem>
#include <random>
#include <string>
#include <vector>

#include <surefoot/surefoot.hpp>

namespace files {

namespace fs = std::filesystem;

// Of every format, in order. Only Python opens a Fleet.
inline std::vector<fs::path> saved_models() {
  std::vector<fs::path> paths;
  for (const fs::path& path : fs::recursive_directory_iterator(SAVED_FILES)) {
    const bool is_fleet = path.filename().string().rfind("fleet", 0) == 0 ||
                          path.parent_path().filename() == "shards-2";
    if (path.extension() == ".surefoot" && !is_fleet) paths.push_back(path);
  }
  std::sort(paths.begin(), paths.end());
  return paths;
}

inline std::string name_of(const fs::path& path) {
  return (path.parent_path().filename() / path.stem()).generic_string();
}

// Returns `use(model)` for the model in `bytes`.
template <class Use>
auto with_model(const std::string& bytes, Use use) {
  using namespace surefoot;
  const std::string kind = saved_kind(bytes);
  if (kind == "mlp") return use(Mlp::from_bytes(bytes));
  if (kind == "kalman_filter") return use(KalmanFilter::from_bytes(bytes));
  if (kind == "kalman_mlp_regressor") return use(KalmanMlpRegressor::from_bytes(bytes));
  if (kind == "forecaster") return use(Forecaster::from_bytes(bytes));
  if (kind == "soft_sensor") return use(SoftSensor::from_bytes(bytes));
  return use(Elm::from_bytes(bytes));
}

// An Elm keeps its rows, since a file without them takes arithmetic that differs among platforms.
inline std::string saved_again(const std::string& bytes) {
  return with_model(bytes, [](const surefoot::Model& model) {
    const auto* elm = dynamic_cast<const surefoot::Elm*>(&model);
    return elm ? elm->saving_training_rows().to_bytes() : model.to_bytes();
  });
}

struct Scratch {
  const fs::path folder =
      fs::temp_directory_path() / ("surefoot-test-" + std::to_string(std::random_device()()));

  Scratch() { fs::create_directory(folder); }
  ~Scratch() { fs::remove_all(folder); }
};

}  // namespace files
