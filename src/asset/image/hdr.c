/* Radiance's RGBE format (Ward, "Real Pixels", 1991). As in other renderers, EXPOSURE lines are ignored. */
#include "asset/image/codecs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LINE_SIZE 128

typedef struct hdr_input {
    const uint8_t *at, *end;
} hdr_input;

typedef struct hdr_header {
    uint32_t width, height;
    bool bottom_up, right_to_left;
} hdr_header;

/* Keeps as much of the line as fits. */
static bool read_line(hdr_input *input, char line[LINE_SIZE]) {
    const uint8_t *end = memchr(input->at, '\n', (size_t)(input->end - input->at));
    if (!end)
        return false;
    size_t length = (size_t)(end - input->at) - (end > input->at && end[-1] == '\r');
    length = CD_MIN(length, LINE_SIZE - 1);
    memcpy(line, input->at, length);
    line[length] = 0;
    input->at = end + 1;
    return true;
}

/* Reads such as "-Y 512". */
static bool read_axis(char **text, char name, char *sign, uint32_t *size) {
    *text += strspn(*text, " ");
    *sign = **text;
    if ((*sign != '+' && *sign != '-') || (*text)[1] != name)
        return false;
    unsigned long value = strtoul(*text + 2, text, 10);
    *size = (uint32_t)value;
    return value > 0 && value <= UINT32_MAX;
}

static bool read_header(hdr_input *input, hdr_header *header, cd_error *error) {
    char line[LINE_SIZE], *rest = line, y_sign, x_sign;
    do {
        if (!read_line(input, line))
            return cd_fail(error, CD_ERROR_FORMAT, "the Radiance image is cut short in its header");
        if (strncmp(line, "FORMAT=", 7) == 0 && !strstr(line, "32-bit_rle_rgbe"))
            return cd_fail(error, CD_ERROR_UNSUPPORTED, "the Radiance image's format is not 32-bit_rle_rgbe");
    } while (line[0]);
    if (!read_line(input, line) || !read_axis(&rest, 'Y', &y_sign, &header->height) ||
        !read_axis(&rest, 'X', &x_sign, &header->width))
        return cd_fail(error, CD_ERROR_FORMAT, "the Radiance image has no size line of the form -Y HEIGHT +X WIDTH");
    header->bottom_up = y_sign == '+';
    header->right_to_left = x_sign == '-';
    if ((size_t)header->width * header->height / 16 > (size_t)(input->end - input->at)) /* 127 pixels in 8 bytes */
        return cd_fail(error, CD_ERROR_FORMAT, "the Radiance image is too short for the size that it states");
    return true;
}

/* Each channel of the row in turn, as runs and literal stretches. */
static bool read_runs(hdr_input *input, uint8_t *row, size_t width) {
    for (size_t channel = 0; channel < 4; channel++) {
        for (size_t x = 0; x < width;) {
            if (input->at == input->end)
                return false;
            size_t count = *input->at++;
            bool run = count > 128;
            count -= run ? 128 : 0;
            size_t taken = run ? 1 : count;
            if (count == 0 || count > width - x || taken > (size_t)(input->end - input->at))
                return false;
            for (size_t i = 0; i < count; i++)
                row[4 * x++ + channel] = input->at[run ? 0 : i];
            input->at += taken;
        }
    }
    return true;
}

static bool read_row(hdr_input *input, uint8_t *row, size_t width) {
    const uint8_t *start = input->at;
    size_t left = (size_t)(input->end - start);
    if (width >= 8 && width < 32768 && left >= 4 && start[0] == 2 && start[1] == 2 && start[2] < 128) {
        input->at += 4;
        return (size_t)(start[2] << 8 | start[3]) == width && read_runs(input, row, width);
    }
    if (left < 4 * width)
        return false;
    memcpy(row, start, 4 * width);
    input->at += 4 * width;
    return true;
}

static bool read_rows(hdr_input *input, const hdr_header *header, float *pixels, uint8_t *row, cd_error *error) {
    float scales[256] = {0};
    for (int exponent = 1; exponent < 256; exponent++)
        scales[exponent] = ldexpf(1, exponent - 136);
    size_t width = header->width, height = header->height;
    for (size_t y = 0; y < height; y++) {
        if (!read_row(input, row, width))
            return cd_fail(error, CD_ERROR_FORMAT, "the Radiance image is damaged or cut short in row %zu", y);
        float *out = &pixels[4 * width * (header->bottom_up ? height - 1 - y : y)];
        for (size_t x = 0; x < width; x++, out += 4) {
            const uint8_t *in = &row[4 * (header->right_to_left ? width - 1 - x : x)];
            for (int i = 0; i < 3; i++)
                out[i] = in[i] * scales[in[3]];
            out[3] = 1;
        }
    }
    return true;
}

cd_pixels *cd_hdr_decode(const uint8_t *data, size_t size, cd_error *error) {
    hdr_input input = {data, data + size};
    hdr_header header;
    if (!read_header(&input, &header, error))
        return NULL;
    cd_pixels *pixels = cd_pixels_create(header.width, header.height, CD_PIXEL_FLOAT, error);
    if (!pixels)
        return NULL;
    uint8_t *row = calloc(header.width, 4);
    if (!(row ? read_rows(&input, &header, pixels->data, row, error) : cd_fail_memory(error))) {
        cd_shared_release(pixels);
        pixels = NULL;
    }
    free(row);
    return pixels;
}
