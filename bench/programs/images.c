// Real C for the LLVM rows: stb's image codecs, resizer, compressor and printf. It prints a checksum of their
// work.
#define STBI_NO_THREAD_LOCALS
#define STB_DXT_IMPLEMENTATION
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_RESIZE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_SPRINTF_IMPLEMENTATION
#include <stdio.h>
#include <string.h>

#include <stb/stb_dxt.h>
#include <stb/stb_image.h>
#include <stb/stb_image_resize.h>
#include <stb/stb_image_write.h>
#include <stb/stb_sprintf.h>

enum { side = 64, channels = 4, bytes = side * side * channels };

static unsigned char file[4 * bytes];
static int file_size;
static unsigned checksum;

static void append(void* context, void* data, int size) {
  (void)context;
  memcpy(file + file_size, data, size);
  file_size += size;
}

static void add_to_checksum(const unsigned char* data, int size) {
  for (int i = 0; i < size; ++i) checksum = checksum * 31 + data[i];
}

static void read_back(void) {
  int width, height, stored;
  unsigned char* pixels = stbi_load_from_memory(file, file_size, &width, &height, &stored, channels);
  if (pixels == NULL) exit(1);
  add_to_checksum(pixels, width * height * channels);
  stbi_image_free(pixels);
  file_size = 0;
}

int main(void) {
  static unsigned char image[bytes], smaller[bytes / 4];
  for (int i = 0; i < bytes; ++i) image[i] = (unsigned char)(i * i / 97 + i / (side * channels));

  stbi_write_png_to_func(append, NULL, side, side, channels, image, 0);
  read_back();
  stbi_write_jpg_to_func(append, NULL, side, side, channels, image, 80);
  read_back();
  stbi_write_bmp_to_func(append, NULL, side, side, channels, image);
  read_back();
  stbi_write_tga_to_func(append, NULL, side, side, channels, image);
  read_back();

  stbir_resize_uint8(image, side, side, 0, smaller, side / 2, side / 2, 0, channels);
  add_to_checksum(smaller, sizeof smaller);
  unsigned char block[16];
  stb_compress_dxt_block(block, image, 1, STB_DXT_HIGHQUAL);
  add_to_checksum(block, sizeof block);

  char line[64];
  stbsp_snprintf(line, sizeof line, "%08x %.6e", checksum, checksum / 7.0);
  puts(line);
  return 0;
}
