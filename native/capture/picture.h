#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace flawline::capture {

// Rows of bytes as a camera wrote them.
struct Plane {
  const uint8_t* data = nullptr;
  size_t size_bytes = 0;
  size_t stride_bytes = 0;

  const uint8_t* Row(int y) const { return data + y * stride_bytes; }
};

// The weights of red and blue in luma, which define a YCbCr encoding.
struct LumaWeights {
  double red = 0.299;
  double blue = 0.114;
};
constexpr LumaWeights kBt709{0.2126, 0.0722};

// A picture in a camera's own pixel format. It does not own its bytes.
struct RawPicture {
  int width = 0;
  int height = 0;
  std::array<Plane, 3> planes;
  // Black is 16 and white 235, as in video, instead of 0 and 255.
  bool limited_range = false;
  LumaWeights weights;
};

// Grey or interleaved RGB, rows packed, black to white spanning all 8 or 16 bits.
struct Picture {
  int width = 0;
  int height = 0;
  int channels = 0;
  int bytes_per_sample = 0;
  std::vector<uint8_t> bytes;
};

}  // namespace flawline::capture
