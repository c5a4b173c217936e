// Loops over pixels: stb encodes a generated picture as PNG and JPEG, decodes
// both and resizes the results.

#include "Workload.h"

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_RESIZE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image.h>
#include <stb/stb_image_resize.h>
#include <stb/stb_image_write.h>

enum { Side = 208, Thumb = 80, Channels = 3, Bytes = Side * Side * Channels };

struct Encoded {
  int Size;
  unsigned char Data[2 * Bytes];
};

static void append(void *Context, void *Data, int Size) {
  struct Encoded *File = Context;
  for (int I = 0; I < Size; ++I)
    File->Data[File->Size++] = ((unsigned char *)Data)[I];
}

static void paint(unsigned char *Pixels, uint64_t *Seed) {
  for (int I = 0; I < Bytes; ++I) {
    int X = I / Channels % Side;
    int Y = I / Channels / Side;
    Pixels[I] = X * Y / 64 + I % Channels * X + nextRandom(Seed, 6);
  }
}

static uint64_t digestOfThumbnail(const struct Encoded *File) {
  static unsigned char Small[Thumb * Thumb * Channels];
  int Width, Height;
  unsigned char *Pixels = stbi_load_from_memory(File->Data, File->Size, &Width,
                                                &Height, NULL, Channels);
  if (!Pixels)
    abort();
  stbir_resize_uint8(Pixels, Width, Height, 0, Small, Thumb, Thumb, 0,
                     Channels);
  stbi_image_free(Pixels);
  uint64_t Digest = File->Size;
  for (size_t I = 0; I < sizeof Small; ++I)
    Digest = Digest * 31 + Small[I];
  return Digest;
}

int main(int Argc, char **Argv) {
  static unsigned char Pixels[Bytes];
  static struct Encoded Png, Jpeg;
  uint64_t Seed = firstSeed();
  uint64_t Digest = 0;
  for (long Unit = unitsOfWork(Argc, Argv); Unit > 0; --Unit) {
    paint(Pixels, &Seed);
    Png.Size = Jpeg.Size = 0;
    stbi_write_png_to_func(append, &Png, Side, Side, Channels, Pixels, 0);
    stbi_write_jpg_to_func(append, &Jpeg, Side, Side, Channels, Pixels, 92);
    Digest += digestOfThumbnail(&Png) ^ digestOfThumbnail(&Jpeg);
  }
  printf("%llu\n", (unsigned long long)Digest);
  return 0;
}
