#include "asset/text/libraries.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/os/library.h"
#include "base/os/thread.h"

static cd_text_libraries libraries;
static cd_error failure;

static void load(void) {
    static const struct {
        const char *library, *name;
        void *member;
    } functions[] = {
#define FROM_FREETYPE(name) {"libfreetype.so.6", #name, &libraries.name},
#define FROM_HARFBUZZ(name) {"libharfbuzz.so.0", #name, &libraries.name},
#define FROM_FRIBIDI(name) {"libfribidi.so.0", #name, &libraries.name},
        CD_FREETYPE_FUNCTIONS(FROM_FREETYPE) CD_HARFBUZZ_FUNCTIONS(FROM_HARFBUZZ) CD_FRIBIDI_FUNCTIONS(FROM_FRIBIDI)};
    for (size_t i = 0; i < CD_COUNT_OF(functions) && failure.code == CD_OK; i++) {
        void *library = cd_library_load(functions[i].library, &failure);
        cd_library_function **function = functions[i].member;
        if (library && !(*function = cd_library_get_function(library, functions[i].name)))
            cd_error_set(&failure, CD_ERROR_UNSUPPORTED, "%s has no %s", functions[i].library, functions[i].name);
    }
}

const cd_text_libraries *cd_text_libraries_load(cd_error *error) {
    static cd_once once = CD_ONCE_INIT;
    cd_once_run(&once, load);
    if (failure.code != CD_OK)
        cd_error_set(error, failure.code, "text needs FreeType, HarfBuzz and FriBidi: %s", failure.message);
    return failure.code == CD_OK ? &libraries : NULL;
}
