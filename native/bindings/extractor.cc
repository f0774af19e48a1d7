#include "extract/extractor.h"

#include <algorithm>
#include <memory>
#include <string>

#include "bindings/plan_reader.h"
#include "bindings/register.h"

namespace flawline {
namespace {

class ExtractorBinding : public Napi::ObjectWrap<ExtractorBinding> {
 public:
  explicit ExtractorBinding(const Napi::CallbackInfo& info) : ObjectWrap(info) {
    const auto options = info[1].As<Napi::Object>();
    extractor_ = std::make_unique<Extractor>(ReadPlan(info[0].As<Napi::Object>()),
                                             ReadKernels(options.Get("instructionSet")),
                                             ReadInteger(options, "threads", 1, 64));
  }

  Napi::Value MeasureBlocks(const Napi::CallbackInfo& info) {
    const FrameView frame = Prepare(info);
    extractor_->MeasureBlocks(frame, grids_);
    return results_.Value();
  }

  void Extract(const Napi::CallbackInfo& info) {
    const FrameView frame = Prepare(info);
    extractor_->Extract(frame, ReadMask(info[1], grids_[0]), grids_);
  }

  void Close(const Napi::CallbackInfo& /*info*/) { extractor_.reset(); }

 private:
  FrameView Prepare(const Napi::CallbackInfo& info) {
    if (!extractor_) throw Napi::Error::New(info.Env(), "the extractor is closed");
    const FrameView frame = ReadFrame(info[0].As<Napi::Object>());
    // JavaScript may have transferred a result's memory away since the last frame.
    const auto gone = [](const auto& array) { return array.Value().ElementLength() == 0; };
    if (frame.width != width_ || frame.height != height_ ||
        std::any_of(arrays_.begin(), arrays_.end(), gone)) {
      Resize(info.Env(), frame);
    }
    return frame;
  }

  void Resize(Napi::Env env, const FrameView& frame) {
    width_ = height_ = 0;
    try {
      grids_ = extractor_->Resize(frame.width, frame.height);
    } catch (const std::bad_alloc&) {
      throw Napi::RangeError::New(env, "There is not enough memory for a picture of " +
                                           std::to_string(frame.width) + "x" + std::to_string(frame.height) +
                                           " pixels.");
    } catch (const std::exception& error) {
      throw Napi::RangeError::New(env, error.what());
    }
    arrays_.clear();
    Napi::Array results = Napi::Array::New(env);
    for (Grid& grid : grids_) {
      auto values =
          Napi::Float32Array::New(env, static_cast<size_t>(grid.columns) * grid.rows * grid.features);
      grid.values = values.Data();
      arrays_.push_back(Napi::Persistent(values));
      Napi::Object result = Napi::Object::New(env);
      result["columns"] = grid.columns;
      result["rows"] = grid.rows;
      result["features"] = grid.features;
      result["cellPx"] = grid.cell_px;
      result["values"] = values;
      results[results.Length()] = result;
    }
    results_ = Napi::Persistent(results);
    width_ = frame.width;
    height_ = frame.height;
  }

  std::unique_ptr<Extractor> extractor_;
  int width_ = 0, height_ = 0;
  std::vector<Grid> grids_;
  std::vector<Napi::Reference<Napi::Float32Array>> arrays_;
  Napi::Reference<Napi::Array> results_;
};

}  // namespace

void RegisterExtractor(Napi::Env env, Napi::Object exports) {
  exports["Extractor"] = ExtractorBinding::DefineClass(
      env, "Extractor",
      {ExtractorBinding::InstanceMethod<&ExtractorBinding::MeasureBlocks>("measureBlocks"),
       ExtractorBinding::InstanceMethod<&ExtractorBinding::Extract>("extract"),
       ExtractorBinding::InstanceMethod<&ExtractorBinding::Close>("close")});
  Napi::Array names = Napi::Array::New(env);
  for (const Kernels* const* kernels = AvailableKernels(); *kernels; kernels++)
    names[names.Length()] = (*kernels)->name;
  exports["instructionSets"] = names;
}

}  // namespace flawline
