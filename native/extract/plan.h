// What to compute from a frame. src/inspection/plan.ts describes each field.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "kernels/kernels.h"
#include "network/convolution.h"

namespace flawline {

struct FrameView {
  const uint8_t* data = nullptr;
  int width = 0;
  int height = 0;
  int channels = 0;
  int bytes_per_sample = 0;
};

struct Correction {
  // These three are empty, or belong to a sensor of exactly this size.
  std::vector<uint16_t> dark, gain;
  std::vector<uint32_t> dead_pixels;
  int sensor_width = 0, sensor_height = 0;

  std::vector<float> shading;  // a square of nodes that spans the frame
  float light_sigma_px = 0;
  float light_floor = 0;
  bool colour = false;
};

struct DensityPlan {
  std::vector<float> mean, whitening, centres;  // as in Density
  bool parzen = false;
  float offset = 0;
};

struct Projection {
  enum Kind { kNone, kSquaredDistance, kDistance, kLogRatio } kind = kNone;
  // For each class, one density for each run of features.
  std::vector<std::vector<DensityPlan>> classes;
};

struct RidgePlan {
  int orientations = 0, segments = 0, flank_px = 0;
  std::vector<float> weights;  // dark and bright for each orientation; empty to keep them apart
  bool quantised = false;
};

struct PathPlan {
  int flank_px = 0;
  float edge_weight = 0, cap = 0, toll = 0, adaptation = 0;
  std::vector<float> spreads;  // down and across; empty to measure them
  std::vector<int> insets_px;  // likewise
};

struct NetworkPlan {
  std::vector<Convolution> layers;
  std::vector<float> weights;
  float grain = 0;
};

constexpr int kMaxBlobRadiusPx = 8;
constexpr int kMaxRepeatRadiusPx = 48;

struct ChannelPlan {
  enum Operator {
    kFilters,
    kMoments,
    kCooccurrence,
    kFourier,
    kRidges,
    kRoughness,
    kPaths,
    kBlobs,
    kContrast,
    kNetwork,
    kRepeats
  } kind = kFilters;
  FilterBank bank{};
  FourierSectors sectors{};
  RidgePlan ridges;
  PathPlan paths;
  NetworkPlan network;
  int radius_px = 0;  // of a blob's ring, or of the search for repeats
  bool needs_ring = false;
  int level = 0;
  int window_px = 0;
  int step_px = 0;
  bool root = false;
  Projection projection;

  int WindowFeatures() const {
    constexpr int kByOperator[] = {9, 4, 8, kFourierFeatures};
    return kind <= kFourier ? kByOperator[kind] : 0;
  }
};

struct Plan {
  Correction correction;
  std::vector<ChannelPlan> channels;
};

// A result: for each row of cells, one run of `columns` values for each feature.
struct Grid {
  int columns = 0, rows = 0, features = 0, cell_px = 0;
  float* values = nullptr;

  float* Row(int row, int feature = 0) const {
    return values + (static_cast<size_t>(row) * features + feature) * columns;
  }
};

}  // namespace flawline
