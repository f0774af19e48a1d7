#include "extract/fusion.h"

#include "bindings/plan_reader.h"
#include "bindings/register.h"

namespace flawline {
namespace {

float* Floats(const Napi::Value& value, size_t count) {
  auto array = value.As<Napi::Float32Array>();
  if (array.TypedArrayType() != napi_float32_array || array.ElementLength() < count) {
    throw Napi::RangeError::New(value.Env(), "expected a Float32Array with a value for each cell");
  }
  return array.Data();
}

Grid ReadGrid(const Napi::Object& object) {
  Grid grid{ReadInteger(object, "columns", 1, 65535), ReadInteger(object, "rows", 1, 65535),
            ReadInteger(object, "features", 1, 64), ReadInteger(object, "cellPx", 1, 65535)};
  grid.values = Floats(object.Get("values"), static_cast<size_t>(grid.columns) * grid.rows * grid.features);
  return grid;
}

Napi::Value CallRaiseScores(const Napi::CallbackInfo& info) {
  const Grid map = ReadGrid(info[0].As<Napi::Object>()), grid = ReadGrid(info[1].As<Napi::Object>());
  const auto layer = info[2].As<Napi::Object>();
  const int feature = ReadInteger(layer, "feature", 0, grid.features - 1);
  const ScoreScale scale{layer.Get("knee").As<Napi::Number>(), layer.Get("kneeScore").As<Napi::Number>(),
                         layer.Get("slope").As<Napi::Number>()};
  const float peak =
      RaiseScores(grid, feature, scale, Floats(info[3], grid.columns), Floats(info[4], grid.rows), map);
  return Napi::Number::New(info.Env(), peak);
}

}  // namespace

void RegisterFusion(Napi::Env env, Napi::Object exports) {
  exports["raiseScores"] = Napi::Function::New(env, CallRaiseScores);
}

}  // namespace flawline
