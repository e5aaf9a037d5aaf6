/* Walks over the start tags of an XML document in UTF-8, in place. It allocates nothing, expands no entity but the
 * predefined ones, and leaves out namespaces. The import program shares it. */
#ifndef CD_ASSET_XML_XML_H
#define CD_ASSET_XML_XML_H

#include <stdbool.h>
#include <stddef.h>

#define CD_XML_MOST_ATTRIBUTES 32 /* of an element; those that follow are skipped */

typedef struct cd_xml_text {
    const char *text; /* with no zero after it */
    size_t size;
} cd_xml_text;

typedef struct cd_xml {
    const char *at;    /* after the tag at hand, in text that ends in a zero */
    const char *fault; /* why the walk has stopped at `at`, or NULL */
    size_t depth;      /* of the element at hand; 1 for the root */

    cd_xml_text name;
    bool is_empty; /* the tag also ends its element */
    size_t attribute_count;
    struct {
        cd_xml_text name, value;
    } attributes[CD_XML_MOST_ATTRIBUTES];
} cd_xml;

/* Goes to the next element within the one at `depth`, however deep. False at that one's end, or on a fault. A depth of
 * 0 stands for the document. */
bool cd_xml_next(cd_xml *xml, size_t depth);
bool cd_xml_is(const cd_xml *xml, const char *name);
/* An attribute's value as it is written. Its text is NULL where the element has none of that name. */
cd_xml_text cd_xml_get(const cd_xml *xml, const char *name);
/* The text between the tag at hand and the next, without the blanks around it. */
cd_xml_text cd_xml_get_content(const cd_xml *xml);
bool cd_xml_text_is(cd_xml_text text, const char *wanted);
/* Replaces references to characters, and writes what fits in `room` bytes with a zero after it. Gives the length. */
size_t cd_xml_decode(cd_xml_text text, char *out, size_t room);

#endif
