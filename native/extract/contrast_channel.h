#pragma once

#include <algorithm>

#include "extract/channel.h"

namespace flawline {

// The plane itself, for training.
class ContrastChannel : public Channel {
 public:
  Grid Resize(int width, int height) override { return {width, height, 1, 1}; }

  void ReadBand(Band band, Rows plane, int /*thread*/, const Grid& out) override {
    for (int y = band.first; y < band.end; y++)
      std::copy_n(plane.data + y * plane.stride, out.columns, out.Row(y));
  }
};

}  // namespace flawline
