/* A JSON object whose long lists are parsed in parallel: for a scene of many nodes, parsing is most of the load. */
#ifndef CD_ASSET_GLTF_DOCUMENT_H
#define CD_ASSET_GLTF_DOCUMENT_H

#include "base/memory.h"

#include <candela/jobs.h>

#include <jansson.h>

typedef struct cd_document {
    json_t *root;
    CD_ARRAY(struct cd_document_slice) slices;
} cd_document;

/* Every number is read as a real. The result and `fault` are those of parsing the text in one go. */
bool cd_document_parse(cd_document *document, const char *text, size_t size, cd_jobs *jobs, json_error_t *fault);
void cd_document_free(cd_document *document, cd_jobs *jobs);

#endif
