/* Environments from a panorama, or from six faces. */
#include "asset/environment.h"

#include "asset/image/codecs.h"
#include "asset/model.h"
#include "base/os/path.h"
#include "base/srgb.h"

#include <math.h>
#include <string.h>

#define FACE_MARK "{face}"

static void decode_image(const cd_pixels *image, float *out) {
    float levels[256];
    for (int i = 0; i < 256; i++)
        levels[i] = cd_srgb_decode((float)i / 255);
    for (size_t i = 0; i < 4 * (size_t)image->width * image->height; i++) {
        if (i % 4 == 3)
            out[i] = 1;
        else if (image->type == CD_PIXEL_UINT8)
            out[i] = levels[((const uint8_t *)image->data)[i]];
        else
            out[i] = cd_srgb_decode((float)((const uint16_t *)image->data)[i] / 65535);
    }
}

cd_pixels *cd_environment_from_panorama(cd_pixels *image, cd_error *error) {
    if (image && image->compression) {
        cd_pixels *blocks = image;
        image = cd_pixels_decompress(blocks, NULL, error);
        cd_shared_release(blocks);
    }
    if (!image || image->type == CD_PIXEL_FLOAT)
        return image;
    cd_pixels *map = cd_pixels_create(image->width, image->height, CD_PIXEL_FLOAT, error);
    if (map)
        decode_image(image, map->data);
    cd_shared_release(image);
    return map;
}

cd_pixels *cd_environment_from_faces(cd_pixels *faces[CD_CUBE_FACES], cd_jobs *jobs, cd_error *error) {
    bool ok = true;
    for (int i = 0; ok && i < CD_CUBE_FACES; i++) {
        faces[i] = cd_environment_from_panorama(faces[i], error);
        ok = faces[i] != NULL;
    }
    cd_pixels *map = ok ? cd_cube_unwrap(faces, jobs, error) : NULL;
    for (int i = 0; i < CD_CUBE_FACES; i++)
        cd_shared_release(faces[i]);
    return map;
}

static cd_pixels *read_face(const char *pattern, const char *mark, const char *face, cd_sources *sources,
                            cd_error *error) {
    char path[FILENAME_MAX];
    int length =
        snprintf(path, sizeof path, "%.*s%s%s", (int)(mark - pattern), pattern, face, mark + strlen(FACE_MARK));
    if (length >= (int)sizeof path) {
        cd_error_set(error, CD_ERROR_LIMIT, "the path is too long: %s", pattern);
        return NULL;
    }
    cd_path_match_case(path, cd_path_get_prefix_length(path));
    return cd_pixels_read(path, sources, error);
}

/* The first file that is there chooses the names of the other five. */
static cd_pixels *read_faces(const char *pattern, const char *mark, cd_sources *sources, cd_jobs *jobs,
                             cd_error *error) {
    static const char *const namings[][CD_CUBE_FACES] = {
        {"px", "nx", "py", "ny", "pz", "nz"},
        {"posx", "negx", "posy", "negy", "posz", "negz"},
        {"right", "left", "top", "bottom", "front", "back"},
    };
    for (size_t naming = 0; naming < CD_COUNT_OF(namings); naming++) {
        cd_error reason = {0};
        cd_pixels *faces[CD_CUBE_FACES] = {read_face(pattern, mark, namings[naming][0], sources, &reason)};
        if (!faces[0] && reason.code == CD_ERROR_FILE)
            continue;
        for (int i = 1; i < CD_CUBE_FACES && faces[i - 1]; i++)
            faces[i] = read_face(pattern, mark, namings[naming][i], sources, &reason);
        cd_pixels *map = cd_environment_from_faces(faces, jobs, &reason);
        if (!map)
            cd_error_set(error, reason.code, "%s: %s", pattern, reason.message);
        return map;
    }
    cd_error_set(error, CD_ERROR_FILE, "%s: no file can be read with px, posx or right in place of " FACE_MARK,
                 pattern);
    return NULL;
}

/* The file holds a panorama or a cube map. */
static cd_pixels *read_file(const char *path, cd_sources *sources, cd_jobs *jobs, cd_error *error) {
    cd_pixels *faces[CD_CUBE_FACES] = {cd_pixels_read_faces(path, sources, error)};
    if (!faces[0] || !faces[0]->next_face)
        return cd_environment_from_panorama(faces[0], error);
    for (int i = 1; i < CD_CUBE_FACES; i++) {
        faces[i] = faces[i - 1]->next_face;
        faces[i - 1]->next_face = NULL;
    }
    cd_pixels *map = cd_environment_from_faces(faces, jobs, error);
    if (!map)
        cd_error_prefix(error, "%s", path);
    return map;
}

cd_pixels *cd_environment_read(const char *path, cd_sources *sources, cd_jobs *jobs, cd_error *error) {
    if (cd_environment_is_generated(path))
        return cd_environment_generate(path, jobs, error);
    const char *mark = strstr(cd_path_get_name(path), FACE_MARK);
    return mark ? read_faces(path, mark, sources, jobs, error) : read_file(path, sources, jobs, error);
}
