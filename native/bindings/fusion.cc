#include "extract/fusion.h"

#include "bindings/plan_reader.h"
#include "bindings/register.h"
#include "extract/broad.h"

namespace flawline {
namespace {

Napi::Value CallRaiseScores(const Napi::CallbackInfo& info) {
  const Grid map = ReadGrid(info[0]), grid = ReadGrid(info[1]);
  const auto layer = info[2].As<Napi::Object>();
  const int feature = ReadInteger(layer, "feature", 0, grid.features - 1);
  const ScoreScale scale{layer.Get("knee").As<Napi::Number>(), layer.Get("kneeScore").As<Napi::Number>(),
                         layer.Get("slope").As<Napi::Number>()};
  const float peak = RaiseScores(grid, feature, scale, ReadFloats(info[3], grid.columns),
                                 ReadFloats(info[4], grid.rows), map);
  return Napi::Number::New(info.Env(), peak);
}

void CallMeasureBroad(const Napi::CallbackInfo& info) {
  const auto plan = info[0].As<Napi::Object>(), inputs = info[1].As<Napi::Object>();
  const auto number = [](const Napi::Object& object, const char* key) {
    return object.Get(key).As<Napi::Number>().FloatValue();
  };
  const Grid blocks = ReadGrid(inputs.Get("blocks"));
  MeasureBroad({ReadInteger(plan, "shadeCells", 1, 1024), ReadInteger(plan, "speckCells", 1, 1024),
                number(plan, "speckCap"), number(plan, "levelFloor"), number(plan, "textureFloor")},
               {blocks, ReadGrid(inputs.Get("texture"), 8), ReadGrid(inputs.Get("specks")),
                ReadMask(inputs.Get("mask"), blocks), number(inputs, "cast")},
               ReadGrid(info[2], 7));
}

}  // namespace

void RegisterFusion(Napi::Env env, Napi::Object exports) {
  exports["raiseScores"] = Napi::Function::New(env, CallRaiseScores);
  exports["measureBroad"] = Napi::Function::New(env, CallMeasureBroad);
}

}  // namespace flawline
