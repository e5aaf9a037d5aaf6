/* The text component. It shows as one quad, whose texture holds the glyphs' coverage. */
#include "asset/text/text.h"
#include "base/error.h"
#include "world/world.h"

#include <candela/camera.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define EM_TEXELS 96
#define LARGEST_SIDE 2048 /* of the texture; a longer text has fewer texels to an em */
#define MARGIN 8          /* in texels, so that the mips fade out within the quad */
#define WIDEST_LINE 16384 /* in ems: no text of a component is as long, and floats still place its glyphs well */

/* It never changes once it is made, so copies of a component share it. */
typedef struct shown_text {
    cd_shared shared;
    cd_assets *assets;
    uint64_t layout; /* its hash */
    cd_mesh_renderer renderer;
    cd_texture texture;
    cd_color color;
    bool lit;
} shown_text;

static void finish_shown(void *data) {
    shown_text *shown = data;
    cd_asset_release(shown->assets, shown->renderer.mesh.id);
    cd_asset_release(shown->assets, shown->renderer.material.id);
    cd_asset_release(shown->assets, shown->texture.id);
}

const cd_mesh_renderer *cd_text_get_renderer(const cd_component_record *record) {
    static const cd_mesh_renderer nothing;
    return record->state ? &((const shown_text *)record->state)->renderer : &nothing;
}

void cd_text_share(cd_component_record *record, const cd_component_record *original) {
    cd_shared_release(record->state);
    record->state = cd_shared_retain(original->state);
}

typedef struct placed_glyph {
    const cd_glyph_bitmap *bitmap;
    int64_t x, y; /* of its top left corner */
} placed_glyph;

/* A rectangle of texels, from the text's place. */
typedef struct sheet {
    int64_t left, top, right, bottom;
} sheet;

static bool place_glyphs(const cd_font_chain *chain, const cd_text_layout *layout, double em, placed_glyph *placed,
                         sheet *ink) {
    *ink = (sheet){INT32_MAX, INT32_MAX, INT32_MIN, INT32_MIN};
    for (uint32_t i = 0; i < layout->glyph_count; i++) {
        const cd_glyph *glyph = &layout->glyphs[i];
        double x = glyph->x * em;
        const cd_glyph_bitmap *bitmap = cd_font_rasterise(chain->fonts[glyph->font], glyph->index, (float)em,
                                                          (uint32_t)((x - floor(x)) * CD_GLYPH_PHASES));
        if (!bitmap)
            return false;
        placed[i] = (placed_glyph){bitmap, (int64_t)floor(x) + bitmap->left, llround(glyph->y * em) - bitmap->top};
        if (bitmap->width > 0)
            *ink = (sheet){CD_MIN(ink->left, placed[i].x - MARGIN), CD_MIN(ink->top, placed[i].y - MARGIN),
                           CD_MAX(ink->right, placed[i].x + bitmap->width + MARGIN),
                           CD_MAX(ink->bottom, placed[i].y + bitmap->height + MARGIN)};
    }
    return true;
}

static cd_texture make_texture(cd_assets *assets, const placed_glyph *placed, uint32_t count, sheet ink,
                               cd_error *error) {
    size_t width = (size_t)(ink.right - ink.left), height = (size_t)(ink.bottom - ink.top);
    uint8_t (*texels)[4] = malloc(width * height * sizeof *texels);
    if (!texels)
        return (cd_texture){cd_fail_memory(error)};
    for (size_t i = 0; i < width * height; i++)
        memcpy(texels[i], (uint8_t[]){255, 255, 255, 0}, sizeof *texels);
    for (const placed_glyph *glyph = placed; glyph < placed + count; glyph++) {
        const cd_glyph_bitmap *bitmap = glyph->bitmap;
        for (size_t i = 0; i < (size_t)bitmap->width * bitmap->height; i++) {
            uint8_t *alpha =
                &texels[(glyph->y - ink.top + i / bitmap->width) * width + glyph->x - ink.left + i % bitmap->width][3];
            *alpha = (uint8_t)CD_MIN(*alpha + bitmap->coverage[i], 255);
        }
    }
    cd_texture texture = cd_texture_create(
        assets, &(cd_texture_desc){"text", (uint32_t)width, (uint32_t)height, .texels = texels}, error);
    free(texels);
    return texture;
}

/* `scale` is the texels to a metre. */
static cd_mesh make_quad(cd_assets *assets, sheet ink, double scale, double middle, cd_error *error) {
    float left = (float)((double)ink.left / scale), right = (float)((double)ink.right / scale);
    float top = (float)(middle - (double)ink.top / scale), bottom = (float)(middle - (double)ink.bottom / scale);
    cd_mesh_desc desc = {"text",
                         4,
                         2,
                         (const uint32_t[]){0, 1, 2, 0, 2, 3},
                         .positions = (const float[]){left, top, 0, left, bottom, 0, right, bottom, 0, right, top, 0},
                         .uvs[0] = (const float[]){0, 0, 0, 1, 1, 1, 1, 0}};
    return cd_mesh_create(assets, &desc, error);
}

/* It is laid out in ems, so that no size overflows. Text with no ink gets no mesh. */
static bool draw_text(shown_text *shown, const cd_font_chain *chain, const char *text, cd_text_style style,
                      cd_error *error) {
    double size = style.size;
    style.width = (float)fmin(style.width / size, WIDEST_LINE);
    style.size = 1;
    cd_text_layout *layout = cd_text_lay_out_with(chain, text, &style, error);
    if (!layout)
        return false;
    double em = fmin(EM_TEXELS, LARGEST_SIDE / fmaxf(fmaxf(layout->width, layout->height), 1));
    for (uint32_t i = 0; i < layout->glyph_count; i++) /* a block that wraps is placed as one that does not */
        ((cd_glyph *)layout->glyphs)[i].x -= style.width * (float)style.align / 2;
    placed_glyph *placed = calloc(layout->glyph_count + 1, sizeof *placed);
    sheet ink;
    bool ok = (placed && place_glyphs(chain, layout, em, placed, &ink)) || cd_fail_memory(error);
    if (ok && CD_MAX(ink.right - ink.left, ink.bottom - ink.top) > 3L * LARGEST_SIDE)
        ok = cd_fail(error, CD_ERROR_FORMAT, "its glyphs lie far outside their lines; a font may be damaged");
    if (ok && ink.left < ink.right)
        ok = (shown->texture = make_texture(shown->assets, placed, layout->glyph_count, ink, error)).id &&
             (shown->renderer.mesh = make_quad(shown->assets, ink, em / size, size * layout->height / 2, error)).id;
    for (uint32_t i = 0; placed && i < layout->glyph_count; i++)
        cd_shared_release(placed[i].bitmap);
    free(placed);
    free(layout);
    return ok;
}

static bool paint(shown_text *shown, const cd_text *text, cd_error *error) {
    cd_material_desc desc = cd_material_defaults();
    desc.base_color = shown->color = text->color;
    desc.alpha_mode = CD_ALPHA_BLEND;
    desc.double_sided = true;
    desc.unlit = shown->renderer.no_shadows = !(shown->lit = text->lit);
    desc.maps[CD_MAP_BASE_COLOR].texture = shown->texture;
    desc.maps[CD_MAP_BASE_COLOR].sampling = (cd_sampling){.wrap_u = CD_WRAP_CLAMP, .wrap_v = CD_WRAP_CLAMP};
    shown->renderer.material = cd_material_create(shown->assets, "text", &desc, error);
    return shown->renderer.material.id != 0;
}

static bool show(cd_world *world, cd_component_record *record, const cd_font_chain *chain, const cd_text_style *style,
                 cd_error *error) {
    const cd_text *text = record->data;
    const shown_text *before = record->state;
    uint64_t layout = cd_text_hash_layout(chain, text->text, style);
    bool same_layout = before && before->layout == layout;
    if (same_layout && before->lit == text->lit && before->color.r == text->color.r &&
        before->color.g == text->color.g && before->color.b == text->color.b)
        return true;
    shown_text *shown = cd_shared_create(sizeof *shown, finish_shown);
    if (!shown)
        return cd_fail_memory(error);
    shown->assets = world->assets;
    shown->layout = layout;
    if (same_layout && cd_asset_retain(world->assets, before->renderer.mesh.id)) {
        cd_asset_retain(world->assets, before->texture.id);
        shown->renderer.mesh = before->renderer.mesh;
        shown->texture = before->texture;
    }
    bool ok = (same_layout || draw_text(shown, chain, text->text, *style, error)) && paint(shown, text, error);
    cd_shared_release(ok ? before : shown);
    record->state = ok ? shown : record->state;
    return ok;
}

bool cd_text_refresh(cd_world *world, cd_component_record *record, cd_error *error) {
    const cd_text *text = record->data;
    if (!text->text[0] || !(text->size > 0)) {
        cd_shared_release(record->state);
        record->state = NULL;
        return true;
    }
    cd_text_style style = {text->size, 0, text->font, text->fallbacks, text->width, text->align, text->line_spacing};
    cd_font_chain chain;
    if (!cd_font_chain_make(world->assets, &style, &chain, error))
        return false;
    bool ok = show(world, record, &chain, &style, error);
    cd_font_chain_release(&chain);
    return ok;
}

static bool have_same_axis(const cd_matrix *a, const cd_matrix *b, int column) {
    return cd_vec3_length(cd_vec3_subtract(cd_vec3_normalize(cd_matrix_get_column(a, column)),
                                           cd_vec3_normalize(cd_matrix_get_column(b, column)))) < 1e-9;
}

static void face_camera(const cd_call *call) {
    cd_object camera = cd_world_get_default_camera(call->world);
    if (!((const cd_text *)call->data)->billboard || !camera.id)
        return;
    cd_matrix pose = cd_object_get_world_matrix(call->world, camera);
    cd_matrix own = cd_object_get_world_matrix(call->world, call->object);
    if (have_same_axis(&own, &pose, 1) && have_same_axis(&own, &pose, 2)) /* a still world's picture can rest */
        return;
    cd_vec3 ahead =
        cd_vec3_subtract(cd_object_get_world_position(call->world, call->object), cd_matrix_get_column(&pose, 2));
    cd_object_look_at(call->world, call->object, ahead, cd_matrix_get_column(&pose, 1), NULL);
}

static const cd_text defaults = {.size = 0.25F, .color = {1, 1, 1}, .align = CD_ALIGN_CENTER, .line_spacing = 1};
static const char *const alignments[] = {"left", "center", "right", NULL};

#define FIELD(...) CD_FIELD(cd_text, __VA_ARGS__)
static const cd_field fields[] = {
    FIELD(text, CD_TYPE_TEXT, .help = "The text to show"),
    FIELD(size, CD_TYPE_FLOAT, .max = INFINITY, .unit = "m", .help = "The size of an em"),
    FIELD(color, CD_TYPE_COLOR, .max = 1, .help = "The text's colour"),
    FIELD(font, CD_TYPE_FONT, .help = "The font. Without one, the default is used"),
    FIELD(fallbacks, CD_TYPE_FONT, .list = true, .help = "Fonts for the characters that the font lacks, in order"),
    FIELD(width, CD_TYPE_FLOAT, .max = INFINITY, .zero = "none", .unit = "m", .help = "The width at which lines wrap"),
    FIELD(align, CD_TYPE_ENUM, .choices = alignments,
          .help = "Whether lines begin at the object, are centred on it, or end there"),
    FIELD(line_spacing, CD_TYPE_FLOAT, .max = 100, .zero = "auto", .help = "Multiplies the height of a line"),
    FIELD(lit, CD_TYPE_BOOL, .help = "The text takes light and casts shadows, where it would show its colour as it is"),
    FIELD(billboard, CD_TYPE_BOOL, .help = "Each update turns the object to face the world's default camera"),
};

const cd_component_type cd_text_type = {
    .name = "text",
    .size = sizeof(cd_text),
    .defaults = &defaults,
    .fields = CD_FIELDS(fields),
    .late_update = face_camera,
};

cd_text cd_text_defaults(void) {
    return defaults;
}
