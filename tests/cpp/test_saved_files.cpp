// Every file of each format opens, and predicts what the JSON beside it recorded.
#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <map>
#include <sstream>

#include <surefoot/surefoot.hpp>

#include "check.hpp"
#include "files.hpp"

using namespace surefoot;
namespace fs = std::filesystem;

namespace {

using Points = std::vector<double>;

// Columns a and b of `rows(80, ...)` in tests/saved/make_files.py, or b alone.
Matrix new_rows(Index rows = 10, Index cols = 2) {
  Matrix x(rows, cols);
  for (Index i = 0; i < rows; ++i) {
    const auto t = static_cast<double>(80 + i);
    x(i, 0) = std::sin(t * std::acos(-1.0) / 6);
    x(i, cols - 1) = std::cos(0.37 * t);
  }
  return x;
}

Points flat(const Matrix& table) { return {table.data(), table.data() + table.size()}; }

Points points(const Mlp& model) {
  Points weights(model.n_weights());
  for (std::size_t i = 0; i < weights.size(); ++i) weights[i] = 2.0 * i / (weights.size() - 1) - 1;
  return flat(model.forward(weights, new_rows()));
}

Points points(const KalmanFilter& model) { return flat(model.predict(new_rows())); }
Points points(const KalmanMlpRegressor& model) { return flat(model.predict(new_rows())); }

// Its forecasts are new. What it keeps is its next Step, with which the old ones began.
Points points(Forecaster model) {
  const Matrix exog = new_rows(1, 1);
  return {model.update(0, {exog.data(), model.n_exog().value_or(0)}).prediction};
}

Points points(const Elm& model) {
  if (!model.is_fitted()) return {};
  const bool classifies = model.options().n_classes > 0;
  return flat(classifies ? model.predict_proba(new_rows()) : model.predict(new_rows()));
}

Points points(SoftSensor model) { return {model.update({new_rows().data(), 2}).prediction}; }

// The numbers under "points", flattened.
Points recorded(fs::path path) {
  std::ifstream file(path.replace_extension(".json"));
  CHECK(file);
  std::string text(std::istreambuf_iterator<char>(file), {});
  const std::string key = "\"points\":";
  if (text.find(key) == text.npos) return {};
  text.erase(0, text.find(key) + key.size());
  for (const char mark : {'[', ']', ','}) std::replace(text.begin(), text.end(), mark, ' ');
  std::istringstream words(text.substr(0, text.find('"')));
  Points numbers;
  for (std::string word; words >> word;) numbers.push_back(std::stod(word));
  return numbers;
}

bool agree(double found, double expected) {
  if (std::isnan(expected)) return std::isnan(found);
  return std::abs(found - expected) <= 1e-6 + 1e-5 * std::abs(expected);
}

}  // namespace

TEST(saved_files_open_and_predict_the_same) {
  std::map<std::string, int> counts;
  for (const fs::path& path : files::saved_models()) {
    if (!fs::exists(fs::path(path).replace_extension(".json"))) continue;
    const Points found =
        files::with_model(read_saved(path), [](const auto& model) { return points(model); });
    const Points expected = recorded(path);
    const bool same = found.empty() == expected.empty() && found.size() <= expected.size() &&
                      std::equal(found.begin(), found.end(), expected.begin(), agree);
    check::require(same, files::name_of(path).c_str(), __FILE__, __LINE__);
    ++counts[path.parent_path().filename().string()];
  }
  CHECK(counts["format-1"] == 32 && counts["format-2"] == 35 && counts["format-3"] >= 35);
}

TEST(loading_and_saving_changes_no_byte) {
  for (const fs::path& path : files::saved_models()) {
    const std::string bytes = files::saved_again(read_saved(path));  // With today's fields.
    check::require(files::saved_again(bytes) == bytes, files::name_of(path).c_str(), __FILE__,
                   __LINE__);
  }
}
