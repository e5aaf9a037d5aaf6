/* DirectDraw Surface files, with or without the header of Direct3D 10. */
#include "asset/image/surface.h"
#include "base/bytes.h"

#include <ctype.h>
#include <stdio.h>

/* The header's words of 32 bits. Those from DXGI_FORMAT on are there only with the code DX10. */
enum {
    HEADER_SIZE = 1,
    HEIGHT = 3,
    WIDTH,
    DEPTH = 6,
    LEVELS,
    FORMAT_FLAGS = 20,
    CODE,
    TEXEL_BITS,
    MASKS,
    CAPS = 28,
    DXGI_FORMAT = 32,
    DIMENSION,
    DXGI_FLAGS,
    LAYERS,
    ALPHA_MODE,
    WORD_COUNT
};
enum {
    HAS_ALPHA = 1,
    IS_ALPHA = 2,
    HAS_CODE = 4,
    IS_RGB = 0x40,
    IS_LUMINANCE = 0x20000
};
enum {
    CAPS_CUBE = 0x200,
    CAPS_FACES = 0xfc00,
    CAPS_VOLUME = 0x200000,
    DXGI_CUBE = 4,
    DIMENSION_3D = 4,
    ALPHA_PREMULTIPLIED = 2,
    ALPHA_OPAQUE = 3
};
#define IS_NORMAL_MAP 0x80000000u /* NVIDIA's flag: in BC3, x is in alpha */

typedef struct dds_file {
    uint32_t words[WORD_COUNT];
    const uint8_t *code, *surfaces;
    size_t size; /* of the surfaces */
    cd_surface_format format;
    cd_arrangement arrangement;
    uint32_t levels;
    bool is_cube;
} dds_file;

static bool has_code(const dds_file *file, const char *code) {
    return (file->words[FORMAT_FLAGS] & HAS_CODE) && memcmp(file->code, code, 4) == 0;
}

/* A code is four letters, or the number of a format of Direct3D 9. */
static cd_surface_format find_by_code(const dds_file *file) {
    static const struct {
        char code[5];
        uint8_t dxgi;
    } codes[] = {
        {"DXT1", 71}, {"DXT2", 74}, {"DXT3", 74}, {"DXT4", 77}, {"DXT5", 77}, {"ATI1", 80},
        {"BC4U", 80}, {"BC4S", 81}, {"ATI2", 83}, {"BC5U", 83}, {"BC5S", 84}, {{36}, 11},
        {{111}, 54},  {{112}, 34},  {{113}, 10},  {{114}, 41},  {{115}, 16},  {{116}, 2},
    };
    for (size_t i = 0; i < CD_COUNT_OF(codes); i++)
        if (has_code(file, codes[i].code))
            return cd_surface_format_from_dxgi(codes[i].dxgi);
    return (cd_surface_format){0};
}

/* Pillow writes masks of luminance and alpha that lie outside the texel. */
static cd_surface_format find_by_masks(const uint32_t *words) {
    uint32_t flags = words[FORMAT_FLAGS], bits = words[TEXEL_BITS];
    if (!(flags & (IS_RGB | IS_LUMINANCE | IS_ALPHA)) || bits == 0 || bits > 32 || bits % 8 != 0)
        return (cd_surface_format){0};
    const uint32_t *masks = &words[MASKS], whole = UINT32_MAX >> (32 - bits);
    uint32_t alpha = flags & (HAS_ALPHA | IS_ALPHA) ? masks[3] : 0, grey = masks[0] ? masks[0] : whole & ~alpha;
    if (!(flags & IS_LUMINANCE) && (!(flags & IS_RGB) || masks[1] || masks[2]))
        return (cd_surface_format){CD_CODING_INTEGERS, bits / 8, 4,
                                   .masks = {masks[0] & whole, masks[1] & whole, masks[2] & whole, alpha & whole}};
    if (grey > whole || alpha > whole) {
        grey = 0xff;
        alpha = alpha ? 0xff00 : 0;
    }
    return (cd_surface_format){CD_CODING_INTEGERS, bits / 8, 1, .masks = {grey, 0, 0, alpha & whole}};
}

static bool read_format(dds_file *file, cd_error *error) {
    const uint32_t *words = file->words;
    bool modern = has_code(file, "DX10"), coded = words[FORMAT_FLAGS] & HAS_CODE;
    file->format = modern  ? cd_surface_format_from_dxgi(words[DXGI_FORMAT])
                   : coded ? find_by_code(file)
                           : find_by_masks(words);
    file->arrangement.is_premultiplied =
        has_code(file, "DXT2") || has_code(file, "DXT4") || words[ALPHA_MODE] % 8 == ALPHA_PREMULTIPLIED;
    if (words[ALPHA_MODE] % 8 == ALPHA_OPAQUE)
        file->arrangement.swizzle = "rgb1";
    if (has_code(file, "DXT5") && (words[FORMAT_FLAGS] & IS_NORMAL_MAP))
        file->arrangement.swizzle = "ag01";
    if (file->format.channels)
        return true;
    char name[40] = "palette, YUV or signed texels";
    bool spelled = true;
    for (int i = 0; i < 4; i++)
        spelled &= file->code[i] < 128 && isprint(file->code[i]);
    if (modern)
        snprintf(name, sizeof name, "the DXGI format %u", words[DXGI_FORMAT]);
    else if (coded && spelled)
        snprintf(name, sizeof name, "the format %.4s", (const char *)file->code);
    else if (coded)
        snprintf(name, sizeof name, "the Direct3D format %u", words[CODE]);
    return cd_fail(error, CD_ERROR_UNSUPPORTED, "the DDS image has %s; save it as BC1 to BC7, RGBA8 or floats", name);
}

static uint32_t get_side(const dds_file *file, int which, uint32_t level) {
    return cd_mip_size(file->words[which], level);
}

/* Of the first levels of one face. */
static uint64_t measure(const dds_file *file, uint32_t levels) {
    uint64_t size = 0;
    for (uint32_t level = 0; level < levels; level++)
        size += cd_surface_get_size(&file->format, get_side(file, WIDTH, level), get_side(file, HEIGHT, level));
    return size;
}

static bool read_header(const uint8_t *data, size_t size, dds_file *file, cd_error *error) {
    uint32_t *words = file->words;
    size_t start = 0;
    for (size_t count = DXGI_FORMAT; start < 4 * count; start += 4) {
        if (start + 4 > size)
            return cd_fail(error, CD_ERROR_FORMAT, "the DDS image is cut short in its header");
        words[start / 4] = cd_bytes_get_uint32(data + start);
        if (start / 4 == CODE) {
            file->code = data + start;
            count = has_code(file, "DX10") ? WORD_COUNT : count;
        }
    }
    file->surfaces = data + start;
    file->size = size - start;
    if (words[HEADER_SIZE] != 124)
        return cd_fail(error, CD_ERROR_FORMAT, "the DDS image is damaged: its header is not of 124 bytes");
    if (words[LAYERS] > 1 || (words[DEPTH] > 1 && ((words[CAPS] & CAPS_VOLUME) || words[DIMENSION] == DIMENSION_3D)))
        return cd_fail(error, CD_ERROR_UNSUPPORTED, "the DDS image is a volume or an array");
    file->is_cube = (words[CAPS] & CAPS_CUBE) || (words[DXGI_FLAGS] & DXGI_CUBE);
    if (file->is_cube && !(words[DXGI_FLAGS] & DXGI_CUBE) && (words[CAPS] & CAPS_FACES) != CAPS_FACES)
        return cd_fail(error, CD_ERROR_UNSUPPORTED, "the DDS image is a cube map that lacks some of its faces");
    if (!cd_pixels_check_size(words[WIDTH], words[HEIGHT], error) || !read_format(file, error))
        return false;
    file->levels = CD_MIN(CD_MAX(words[LEVELS], 1), cd_surface_count_mips(words[WIDTH], words[HEIGHT]));
    /* Some writers count more mips than they store. */
    while (!file->is_cube && file->levels > 1 && measure(file, file->levels) > file->size)
        file->levels--;
    return measure(file, file->levels) * (file->is_cube ? 6 : 1) <= file->size ||
           cd_fail(error, CD_ERROR_FORMAT, "the DDS image is too short for the size that it states, %ux%u",
                   words[WIDTH], words[HEIGHT]);
}

static cd_pixels *read_surface(void *user, uint32_t face, uint32_t level, cd_error *error) {
    const dds_file *file = user;
    const uint8_t *data = file->surfaces + face * measure(file, file->levels) + measure(file, level);
    cd_pixels *pixels =
        cd_surface_read(&file->format, get_side(file, WIDTH, level), get_side(file, HEIGHT, level), data, error);
    return cd_pixels_arrange(pixels, file->arrangement, error);
}

cd_pixels *cd_dds_decode(const uint8_t *data, size_t size, cd_error *error) {
    dds_file file = {0};
    return read_header(data, size, &file, error)
               ? cd_surface_read_all(&file, file.is_cube, file.levels, read_surface, error)
               : NULL;
}
