/* Models in ZIP archives: 3MF, and ZAE, which holds a COLLADA document and its images. */
#include "asset/model/formats.h"
#include "asset/model/reader.h"
#include "asset/xml/xml.h"
#include "asset/zip/zip.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

/* The document that the manifest names, or else the first. macOS adds a file of attributes for each, named ._NAME. */
static bool find_document(cd_reader *reader, const cd_zip_entry *manifest, const cd_zip_entry **document) {
    cd_zip *zip = reader->archive;
    cd_bytes text = {0};
    if (manifest && !cd_zip_read(zip, manifest, &text, reader->error))
        return false;
    cd_xml xml = {text.data ? (const char *)text.data : ""};
    char uri[CD_PATH_SIZE] = "";
    while (!uri[0] && cd_xml_next(&xml, 0))
        if (cd_xml_is(&xml, "dae_root"))
            cd_xml_decode(cd_xml_get_content(&xml), uri, sizeof uri);
    free(text.data);
    uri[strcspn(uri, "#")] = 0;
    *document = uri[0] ? cd_zip_find(zip, "", uri) : NULL;
    for (size_t i = 0; !*document && i < zip->entries.count; i++) {
        const char *name = cd_path_get_name(zip->entries.items[i].name);
        if (cd_text_is_word(cd_path_get_extension(name), ".dae") && strncmp(name, "._", 2) != 0)
            *document = &zip->entries.items[i];
    }
    return *document || cd_fail(reader->error, CD_ERROR_FORMAT, "it is not ZAE: its archive has no .dae file");
}

static bool read_zae(cd_reader *reader, const cd_zip_entry *manifest) {
    const cd_zip_entry *document;
    cd_bytes text;
    if (!find_document(reader, manifest, &document) || !cd_zip_read(reader->archive, document, &text, reader->error))
        return false;
    reader->document = document->name;
    bool ok = cd_collada_read(reader, &text);
    free(text.data);
    return ok;
}

static bool read_package(cd_reader *reader, const cd_bytes *content) {
    const char *suffix = cd_path_get_extension(reader->path);
    const cd_zip_entry *manifest = cd_zip_find(reader->archive, "", "manifest.xml");
    if (cd_text_is_word(suffix, ".3mf") || cd_zip_find(reader->archive, "", "3D/3dmodel.model"))
        return cd_3mf_read(reader);
    return manifest || cd_text_is_word(suffix, ".zae") ? read_zae(reader, manifest)
                                                       : cd_model_refuse(reader->path, content, reader->error);
}

bool cd_archive_read(cd_reader *reader, const cd_bytes *content) {
    cd_zip zip;
    reader->archive = &zip;
    bool ok = cd_zip_open(&zip, content, reader->error) && read_package(reader, content);
    cd_zip_close(&zip);
    reader->archive = NULL;
    reader->document = NULL;
    return ok;
}
