#include "bindings/plan_reader.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>
#include <string>

namespace flawline {
namespace {

constexpr int kMaxSidePx = 65535;

void Require(bool holds, const Napi::Object& object, const std::string& message) {
  if (!holds) throw Napi::RangeError::New(object.Env(), message);
}

double ReadNumber(const Napi::Object& object, const char* key, double min, double max) {
  const double value = object.Get(key).As<Napi::Number>().DoubleValue();
  if (!(value >= min && value <= max))
    throw Napi::RangeError::New(object.Env(), std::string(key) + ": expected " + std::to_string(min) +
                                                  " to " + std::to_string(max) + ", received " +
                                                  std::to_string(value));
  return value;
}

template <typename Element>
std::vector<Element> ReadNumbers(const Napi::Object& object, const char* key) {
  std::vector<Element> values;
  if (!object.Get(key).ToBoolean()) return values;
  const auto list = object.Get(key).As<Napi::Array>();
  for (uint32_t i = 0; i < list.Length(); i++) values.push_back(list.Get(i).As<Napi::Number>().DoubleValue());
  return values;
}

template <typename Element>
std::vector<Element> ReadBytes(const Napi::Object& object, const char* key) {
  if (!object.Get(key).ToBoolean()) return {};
  const auto bytes = object.Get(key).As<Napi::Uint8Array>();
  std::vector<Element> values(bytes.ByteLength() / sizeof(Element));
  std::memcpy(values.data(), bytes.Data(), values.size() * sizeof(Element));
  return values;
}

Correction ReadCorrection(const Napi::Object& object) {
  Correction correction;
  if (object.Get("sensor").ToBoolean()) {
    const auto sensor = object.Get("sensor").As<Napi::Object>();
    correction.sensor_width = ReadInteger(sensor, "width", 1, kMaxSidePx);
    correction.sensor_height = ReadInteger(sensor, "height", 1, kMaxSidePx);
    correction.dark = ReadBytes<uint16_t>(sensor, "dark");
    correction.gain = ReadBytes<uint16_t>(sensor, "gain");
    correction.dead_pixels = ReadNumbers<uint32_t>(sensor, "deadPixels");
    const size_t pixels = static_cast<size_t>(correction.sensor_width) * correction.sensor_height;
    Require(correction.dark.size() == correction.gain.size() &&
                (correction.gain.empty() || correction.gain.size() == pixels),
            object, "dark and gain: expected one value for each pixel");
    const auto& dead = correction.dead_pixels;
    Require(std::adjacent_find(dead.begin(), dead.end(), std::greater_equal<>()) == dead.end(), object,
            "deadPixels: expected rising order");
  }
  correction.shading = ReadNumbers<float>(object, "shading");
  const size_t side = std::lround(std::sqrt(correction.shading.size()));
  Require(side != 1 && side * side == correction.shading.size(), object,
          "shading: expected a square of nodes");
  correction.light_sigma_px = ReadNumber(object, "lightSigmaPx", 4, 1024);
  correction.light_floor = ReadNumber(object, "lightFloor", 0, 1000);
  correction.colour = object.Get("colour").ToBoolean();
  return correction;
}

FilterBank ReadBank(const Napi::Object& object) {
  const auto symmetric = ReadNumbers<float>(object, "symmetric");
  const auto antisymmetric = ReadNumbers<float>(object, "antisymmetric");
  Require(symmetric.size() == 25 && antisymmetric.size() == 16, object, "filters: expected 25 and 16 taps");
  FilterBank bank{};
  if (object.Get("bias").ToBoolean()) bank.bias = object.Get("bias").As<Napi::Number>();
  std::memcpy(bank.symmetric, symmetric.data(), sizeof bank.symmetric);
  std::memcpy(bank.antisymmetric, antisymmetric.data(), sizeof bank.antisymmetric);
  return bank;
}

// The place of the text at `key` among `names`.
int ReadChoice(const Napi::Object& object, const char* key, std::initializer_list<const char*> names) {
  const std::string name = object.Get(key).As<Napi::String>();
  const auto* found = std::find(names.begin(), names.end(), name);
  Require(found != names.end(), object, std::string(key) + ": unknown name " + name);
  return static_cast<int>(found - names.begin());
}

FourierSectors ReadSectors(const Napi::Object& object) {
  const auto sectors = ReadNumbers<int8_t>(object, "sectors");
  FourierSectors result;
  const auto known = [](int8_t sector) { return sector >= -1 && sector < kFourierFeatures; };
  Require(sectors.size() == sizeof result.of && std::all_of(sectors.begin(), sectors.end(), known), object,
          "fourier: expected 144 sectors from -1 to 15");
  std::memcpy(result.of, sectors.data(), sizeof result.of);
  return result;
}

RidgePlan ReadRidges(const Napi::Object& object) {
  const bool quantised = object.Get("quantised").ToBoolean();
  RidgePlan plan{ReadInteger(object, "orientations", 4, 2 * kMaxSlopes),
                 ReadInteger(object, "segments", 2, quantised ? kMaxSegments<uint16_t> : kMaxSegments<float>),
                 ReadInteger(object, "flankPx", 1, kMaxFlankPx), ReadNumbers<float>(object, "weights"),
                 quantised};
  Require(plan.orientations % 2 == 0 &&
              (plan.weights.empty() || static_cast<int>(plan.weights.size()) == 2 * plan.orientations),
          object, "ridges: expected an even number of orientations, with two weights each");
  return plan;
}

PathPlan ReadPaths(const Napi::Object& object) {
  const auto read = [&](const char* key, double max) {
    return static_cast<float>(ReadNumber(object, key, 0, max));
  };
  PathPlan plan{ReadInteger(object, "flankPx", 1, 8),
                read("edgeWeight", 10),
                read("cap", 1000),
                read("toll", 1000),
                read("adaptation", 1),
                ReadNumbers<float>(object, "spreads"),
                ReadNumbers<int>(object, "insetsPx")};
  const bool learnt = plan.spreads.size() == 2 && plan.spreads[0] > 0 && plan.spreads[1] > 0 &&
                      plan.insets_px.size() == 2 && plan.insets_px[0] >= 0 && plan.insets_px[1] >= 0;
  Require(plan.spreads.empty() || learnt, object, "paths: expected two positive spreads and two insets");
  return plan;
}

NetworkPlan ReadNetwork(const Napi::Object& object) {
  NetworkPlan plan{ReadConvolutions(object.Get("layers")), ReadBytes<float>(object, "weights"),
                   static_cast<float>(ReadNumber(object, "grain", 1e-6, 10))};
  Require(plan.weights.size() == CountWeights(plan.layers), object,
          "network: the weights do not fit the layers");
  return plan;
}

DensityPlan ReadDensity(const Napi::Object& object) {
  DensityPlan density{ReadNumbers<float>(object, "mean"),
                      ReadNumbers<float>(object, "whitening"),
                      {},
                      object.Get("parzen").ToBoolean()};
  if (object.Get("offset").ToBoolean()) density.offset = object.Get("offset").As<Napi::Number>();
  const auto centres = ReadNumbers<float>(object, "centres");
  const size_t size = density.mean.size();
  Require(size > 0 && density.whitening.size() == size * (size + 1) / 2 && centres.size() % size == 0 &&
              centres.size() <= size * kMaxCentres && !(density.parzen && centres.empty()),
          object, "density: the sizes of mean, whitening and centres do not fit");
  for (size_t first = 0; first < centres.size(); first += size) {
    float length = 0;
    for (size_t i = first; i < first + size; i++) {
      density.centres.push_back(-2 * centres[i]);
      length += centres[i] * centres[i];
    }
    density.centres.push_back(length);
  }
  return density;
}

Projection ReadProjection(const Napi::Object& object, int features) {
  Projection projection;
  projection.kind = static_cast<Projection::Kind>(
      1 + ReadChoice(object, "kind", {"squaredDistance", "distance", "logRatio"}));
  const auto classes = object.Get("classes").As<Napi::Array>();
  Require(classes.Length() > 0, object, "projection: expected a class");
  for (uint32_t i = 0; i < classes.Length(); i++) {
    const auto list = classes.Get(i).As<Napi::Array>();
    auto& densities = projection.classes.emplace_back();
    int dimensions = 0;
    for (uint32_t j = 0; j < list.Length(); j++) {
      densities.push_back(ReadDensity(list.Get(j).As<Napi::Object>()));
      dimensions += static_cast<int>(densities.back().mean.size());
    }
    Require(dimensions == features && features > 0, object,
            "projection: expected one dimension for each feature");
  }
  return projection;
}

ChannelPlan ReadChannel(const Napi::Object& object) {
  ChannelPlan channel;
  const auto local = object.Get("operator").As<Napi::Object>();
  channel.kind = static_cast<ChannelPlan::Operator>(
      ReadChoice(local, "kind",
                 {"filters", "moments", "cooccurrence", "fourier", "ridges", "roughness", "paths", "blobs",
                  "contrast", "network", "repeats"}));
  channel.level = ReadInteger(object, "level", 0, 6);
  channel.window_px = ReadInteger(object, "windowPx", 1, 1024);
  channel.step_px = ReadInteger(object, "stepPx", 1, channel.window_px);
  channel.root = object.Get("root").ToBoolean();
  if (channel.kind == ChannelPlan::kFilters) channel.bank = ReadBank(local);
  if (channel.kind == ChannelPlan::kFourier) {
    channel.sectors = ReadSectors(local);
    Require(kFourierSide % channel.step_px == 0, object, "fourier: expected a step that divides 16");
  }
  if (channel.kind == ChannelPlan::kRidges) {
    channel.ridges = ReadRidges(local);
    Require(channel.step_px == 4 || channel.step_px == 8, object, "ridges: expected a step of 4 or 8");
  }
  if (channel.kind == ChannelPlan::kPaths) channel.paths = ReadPaths(local);
  if (channel.kind == ChannelPlan::kBlobs) {
    channel.radius_px = ReadInteger(local, "radiusPx", 1, kMaxBlobRadiusPx);
    channel.needs_ring = local.Get("needsRing").ToBoolean();
    Require(8 % channel.step_px == 0, object, "blobs: expected a step that divides 8");
  }
  if (channel.kind == ChannelPlan::kNetwork) channel.network = ReadNetwork(local);
  if (channel.kind == ChannelPlan::kRepeats) {
    channel.radius_px = ReadInteger(local, "radiusPx", 4, kMaxRepeatRadiusPx);
    Require(8 % channel.step_px == 0 && channel.window_px <= 15, object,
            "repeats: expected a step that divides 8, and a window of at most 15");
  }
  if (object.Get("projection").ToBoolean()) {
    channel.projection =
        ReadProjection(object.Get("projection").As<Napi::Object>(), channel.WindowFeatures());
  }
  return channel;
}

}  // namespace

int ReadInteger(const Napi::Object& object, const char* key, int min, int max) {
  return static_cast<int>(ReadNumber(object, key, min, max));
}

std::vector<Convolution> ReadConvolutions(const Napi::Value& value) {
  const auto list = value.As<Napi::Array>();
  Require(list.Length() > 0 && list.Length() <= 16, list, "layers: expected 1 to 16");
  std::vector<Convolution> layers;
  for (uint32_t i = 0; i < list.Length(); i++) {
    const auto layer = list.Get(i).As<Napi::Object>();
    layers.push_back({ReadInteger(layer, "side", 1, 5), ReadInteger(layer, "stride", 1, 2),
                      ReadInteger(layer, "dilation", 1, 4), i == 0 ? kNetworkInputs : layers.back().outputs,
                      ReadInteger(layer, "outputs", 1, 64)});
    Require(layers.back().outputs % kProductColumnStep == 0, layer, "outputs: expected a multiple of 8");
  }
  return layers;
}

float* ReadFloats(const Napi::Value& value, size_t count) {
  auto array = value.As<Napi::Float32Array>();
  if (array.TypedArrayType() != napi_float32_array || array.ElementLength() < count)
    throw Napi::RangeError::New(value.Env(),
                                "expected a Float32Array of " + std::to_string(count) + " values");
  return array.Data();
}

Grid ReadGrid(const Napi::Value& value, int min_features) {
  const auto object = value.As<Napi::Object>();
  Grid grid{ReadInteger(object, "columns", 1, kMaxSidePx), ReadInteger(object, "rows", 1, kMaxSidePx),
            ReadInteger(object, "features", min_features, 64), ReadInteger(object, "cellPx", 1, kMaxSidePx)};
  grid.values =
      ReadFloats(object.Get("values"), static_cast<size_t>(grid.columns) * grid.rows * grid.features);
  return grid;
}

const Kernels& ReadKernels(const Napi::Value& name) {
  const std::string wanted = name.As<Napi::String>();
  for (const Kernels* const* kernels = AvailableKernels(); *kernels; kernels++) {
    if (wanted == (*kernels)->name) return **kernels;
  }
  throw Napi::RangeError::New(name.Env(), "this processor does not run " + wanted);
}

Plan ReadPlan(const Napi::Object& object) {
  Plan plan{ReadCorrection(object.Get("correction").As<Napi::Object>()), {}};
  const auto channels = object.Get("channels").As<Napi::Array>();
  for (uint32_t i = 0; i < channels.Length(); i++)
    plan.channels.push_back(ReadChannel(channels.Get(i).As<Napi::Object>()));
  return plan;
}

const uint8_t* ReadMask(const Napi::Value& value, const Grid& blocks) {
  if (!value.ToBoolean()) return nullptr;
  const auto bytes = value.As<Napi::Uint8Array>();
  Require(bytes.ByteLength() == static_cast<size_t>(blocks.columns) * blocks.rows, bytes,
          "mask: expected one byte for each block");
  return bytes.Data();
}

FrameView ReadFrame(const Napi::Object& object) {
  FrameView frame;
  frame.width = ReadInteger(object, "width", 1, kMaxSidePx);
  frame.height = ReadInteger(object, "height", 1, kMaxSidePx);
  frame.channels = ReadInteger(object, "channels", 1, 3);
  napi_typedarray_type type = napi_int8_array;
  size_t samples = 0;
  void* data = nullptr;
  napi_get_typedarray_info(object.Env(), object.Get("pixels"), &type, &samples, &data, nullptr, nullptr);
  Require(frame.channels != 2 && (type == napi_uint8_array || type == napi_uint16_array), object,
          "pixels: expected grey or RGB in a Uint8Array or Uint16Array");
  const size_t expected = static_cast<size_t>(frame.width) * frame.height * frame.channels;
  Require(samples == expected, object,
          "pixels: expected " + std::to_string(expected) + " samples, received " + std::to_string(samples));
  frame.data = static_cast<const uint8_t*>(data);
  frame.bytes_per_sample = type == napi_uint8_array ? 1 : 2;
  return frame;
}

}  // namespace flawline
