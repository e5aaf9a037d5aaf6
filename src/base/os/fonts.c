/* Finding the system's fonts with fontconfig, which is loaded when one is first asked for. */
#include <candela/system.h>

#include "base/memory.h"
#include "base/os/library.h"
#include "base/os/thread.h"

#include <string.h>

#define LIBRARY "libfontconfig.so.1"

/* Declared here, so that building needs no headers of fontconfig. A result of 0 is a match. */
static struct {
    void *(*FcNameParse)(const char *name);
    int (*FcConfigSubstitute)(void *config, void *pattern, int kind);
    void (*FcDefaultSubstitute)(void *pattern);
    void *(*FcFontMatch)(void *config, void *pattern, int *result);
    int (*FcPatternGetCharSet)(const void *pattern, const char *key, int index, void **set);
    int (*FcPatternGetString)(const void *pattern, const char *key, int index, char **text);
    int (*FcCharSetHasChar)(const void *set, uint32_t character);
    void (*FcPatternDestroy)(void *pattern);
} with;
static bool is_loaded;

/* The system's own copy comes first, because it knows the system's configuration and caches. */
static void load(void) {
#define FUNCTION(name)                                                                                                 \
    {                                                                                                                  \
        #name, &with.name                                                                                              \
    }
    static const struct {
        const char *name;
        void *member;
    } functions[] = {FUNCTION(FcNameParse),      FUNCTION(FcConfigSubstitute),  FUNCTION(FcDefaultSubstitute),
                     FUNCTION(FcFontMatch),      FUNCTION(FcPatternGetCharSet), FUNCTION(FcPatternGetString),
                     FUNCTION(FcCharSetHasChar), FUNCTION(FcPatternDestroy)};
    void *library = cd_library_open(LIBRARY, NULL);
    library = library ? library : cd_library_load(LIBRARY, NULL);
    is_loaded = library != NULL;
    for (size_t i = 0; is_loaded && i < CD_COUNT_OF(functions); i++)
        is_loaded =
            (*(cd_library_function **)functions[i].member = cd_library_get_function(library, functions[i].name));
}

char *cd_system_find_font(uint32_t character) {
    static cd_once once = CD_ONCE_INIT;
    cd_once_run(&once, load);
    char name[80], *file = NULL;
    snprintf(name, sizeof name, "sans:outline=true:color=false:charset=%x", character);
    void *pattern = is_loaded ? with.FcNameParse(name) : NULL, *characters = NULL;
    if (!pattern)
        return NULL;
    with.FcConfigSubstitute(NULL, pattern, 0);
    with.FcDefaultSubstitute(pattern);
    void *font = with.FcFontMatch(NULL, pattern, &(int){0});
    bool has = font && with.FcPatternGetCharSet(font, "charset", 0, &characters) == 0 &&
               with.FcCharSetHasChar(characters, character) && with.FcPatternGetString(font, "file", 0, &file) == 0;
    char *path = has ? cd_copy_text(file) : NULL;
    if (font)
        with.FcPatternDestroy(font);
    with.FcPatternDestroy(pattern);
    return path;
}
