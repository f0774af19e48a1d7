#include "network/network.h"

#include <algorithm>
#include <memory>

#include "bindings/plan_reader.h"
#include "bindings/register.h"

namespace flawline {
namespace {

RowsOf<const float> RowsOfGrid(const Grid& grid) { return {grid.values, grid.columns * grid.features}; }

class NetworkBinding : public Napi::ObjectWrap<NetworkBinding> {
 public:
  explicit NetworkBinding(const Napi::CallbackInfo& info)
      : ObjectWrap(info),
        network_(std::make_unique<Network>(ReadConvolutions(info[0]), ReadKernels(info[1]))) {}

  void SetWeights(const Napi::CallbackInfo& info) {
    Network& network = Open(info);
    network.SetWeights(ReadFloats(info[0], network.weight_count()));
  }

  void Forward(const Napi::CallbackInfo& info) {
    Network& network = Open(info);
    const Grid plane = ReadGrid(info[0]);
    if (plane.columns != network.input().width || plane.rows != network.input().height) {
      try {
        network.Resize(plane.columns, plane.rows);
      } catch (const std::exception& error) {
        network_.reset();
        throw Napi::RangeError::New(info.Env(), error.what());
      }
    }
    const std::vector<float>& output = network.output().values;
    float* out = ReadFloats(info[2], output.size());
    network.Forward(RowsOfGrid(plane), info[1].As<Napi::Number>(), pool_);
    std::copy(output.begin(), output.end(), out);
  }

  void Backward(const Napi::CallbackInfo& info) {
    Network& network = Open(info);
    if (network.output().values.empty()) throw Napi::Error::New(info.Env(), "backward must follow forward");
    network.Backward(ReadFloats(info[0], network.output().values.size()),
                     ReadFloats(info[1], network.weight_count()));
  }

  void Close(const Napi::CallbackInfo& /*info*/) { network_.reset(); }

 private:
  Network& Open(const Napi::CallbackInfo& info) {
    if (!network_) throw Napi::Error::New(info.Env(), "the network is closed");
    return *network_;
  }

  std::unique_ptr<Network> network_;
  Pool pool_{1};
};

Napi::Value CallMeasureGrain(const Napi::CallbackInfo& info) {
  const Grid plane = ReadGrid(info[0]);
  return Napi::Number::New(info.Env(), MeasureGrain(RowsOfGrid(plane), plane.columns, plane.rows));
}

// out = a b, or with `transposed`, the transpose of a times b. All are packed row by row.
void CallMultiply(const Napi::CallbackInfo& info) {
  const auto shape = info[0].As<Napi::Object>();
  const int rows = ReadInteger(shape, "rows", 1, 4096), terms = ReadInteger(shape, "terms", 1, 4096);
  const int columns = ReadInteger(shape, "columns", 1, 4096);
  if (columns % kProductColumnStep)
    throw Napi::RangeError::New(info.Env(), "columns: expected a multiple of 8");
  const bool transposed = shape.Get("transposed").ToBoolean();
  const auto every = [](int step, int count) {
    std::vector<int> offsets(count);
    for (int i = 0; i < count; i++) offsets[i] = i * step;
    return offsets;
  };
  const std::vector<int> a_rows = every(transposed ? 1 : terms, rows),
                         a_terms = every(transposed ? rows : 1, terms);
  const std::vector<int> lines = every(columns, std::max(rows, terms));
  const std::vector<float> zeros(columns);
  (*AvailableKernels())
      ->multiply({rows, terms, columns, ReadFloats(info[1], rows * terms), a_rows.data(), a_terms.data(),
                  ReadFloats(info[2], terms * columns), lines.data(), ReadFloats(info[3], rows * columns),
                  lines.data(), zeros.data(), false});
}

}  // namespace

void RegisterNetwork(Napi::Env env, Napi::Object exports) {
  exports["Network"] =
      NetworkBinding::DefineClass(env, "Network",
                                  {NetworkBinding::InstanceMethod<&NetworkBinding::SetWeights>("setWeights"),
                                   NetworkBinding::InstanceMethod<&NetworkBinding::Forward>("forward"),
                                   NetworkBinding::InstanceMethod<&NetworkBinding::Backward>("backward"),
                                   NetworkBinding::InstanceMethod<&NetworkBinding::Close>("close")});
  exports["measureGrain"] = Napi::Function::New(env, CallMeasureGrain);
  exports["multiply"] = Napi::Function::New(env, CallMultiply);
}

}  // namespace flawline
