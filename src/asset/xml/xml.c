#include "asset/xml/xml.h"

#include <stdlib.h>
#include <string.h>

#define CUT_SHORT "it is cut short"

static bool is_blank(char c) {
    return c == ' ' || c == '\n' || c == '\t' || c == '\r';
}

static const char *skip_blanks(const char *at) {
    while (is_blank(*at))
        at++;
    return at;
}

static bool stop(cd_xml *xml, const char *at, const char *fault) {
    xml->at = at;
    xml->fault = *at ? fault : CUT_SHORT;
    return false;
}

/* Without its prefix. */
static const char *read_name(const char *at, cd_xml_text *name) {
    const char *start = at;
    for (; (unsigned char)*at > ' ' && *at != '=' && *at != '>' && *at != '/' && *at != '<'; at++)
        start = *at == ':' ? at + 1 : start;
    *name = (cd_xml_text){start, (size_t)(at - start)};
    return at;
}

static bool read_tag(cd_xml *xml, const char *at) {
    at = read_name(at, &xml->name);
    xml->attribute_count = 0;
    while (*(at = skip_blanks(at)) != '>' && !(at[0] == '/' && at[1] == '>')) {
        cd_xml_text name;
        at = skip_blanks(read_name(at, &name));
        const char *quote = *at == '=' ? skip_blanks(at + 1) : NULL;
        if (!quote || (*quote != '"' && *quote != '\''))
            return stop(xml, quote ? quote : at, "an attribute has no value in quotation marks");
        for (at = quote + 1; *at != *quote; at++)
            if (!*at)
                return stop(xml, at, CUT_SHORT);
        if (xml->attribute_count < CD_XML_MOST_ATTRIBUTES) {
            xml->attributes[xml->attribute_count].name = name;
            xml->attributes[xml->attribute_count++].value = (cd_xml_text){quote + 1, (size_t)(at - quote - 1)};
        }
        at++;
    }
    xml->is_empty = *at == '/';
    xml->at = at + 1 + xml->is_empty;
    xml->depth++;
    return true;
}

/* An end tag, a comment, a declaration or character data. */
static bool skip_markup(cd_xml *xml, const char *at) {
    const char *end = strncmp(at, "<!--", 4) == 0 ? "-->" : strncmp(at, "<![CDATA[", 9) == 0 ? "]]>" : ">";
    if (at[1] == '/' && xml->depth == 0)
        return stop(xml, at, "an end tag has no start tag");
    xml->depth -= at[1] == '/';
    size_t size = strlen(end);
    while (*at && (*at != *end || strncmp(at, end, size) != 0))
        at++;
    xml->at = *at ? at + size : at;
    return *at || stop(xml, at, CUT_SHORT);
}

bool cd_xml_next(cd_xml *xml, size_t depth) {
    xml->depth -= xml->is_empty;
    xml->is_empty = false;
    while (!xml->fault && xml->depth >= depth) {
        const char *at = xml->at;
        while (*at && *at != '<')
            at++;
        if (!*at)
            return xml->depth > 0 && stop(xml, at, CUT_SHORT);
        if (at[1] != '/' && at[1] != '!' && at[1] != '?')
            return read_tag(xml, at + 1);
        skip_markup(xml, at);
    }
    return false;
}

bool cd_xml_text_is(cd_xml_text text, const char *wanted) {
    size_t same = 0;
    while (same < text.size && text.text[same] == wanted[same])
        same++;
    return same == text.size && !wanted[same];
}

bool cd_xml_is(const cd_xml *xml, const char *name) {
    return cd_xml_text_is(xml->name, name);
}

cd_xml_text cd_xml_get(const cd_xml *xml, const char *name) {
    for (size_t i = 0; i < xml->attribute_count; i++)
        if (cd_xml_text_is(xml->attributes[i].name, name))
            return xml->attributes[i].value;
    return (cd_xml_text){0};
}

cd_xml_text cd_xml_get_content(const cd_xml *xml) {
    cd_xml_text content = {skip_blanks(xml->at)};
    for (const char *at = content.text; !xml->is_empty && *at && *at != '<'; at++)
        content.size = is_blank(*at) ? content.size : (size_t)(at + 1 - content.text);
    return content;
}

/* Of the reference at the start of `text`, whose length it sets; 0 where there is none. */
static unsigned long read_reference(cd_xml_text text, size_t *length) {
    static const char *const entities[] = {"<&lt;", ">&gt;", "&&amp;", "\"&quot;", "'&apos;"};
    const char *end = *text.text == '&' ? memchr(text.text, ';', text.size < 12 ? text.size : 12) : NULL;
    if (!end)
        return 0;
    *length = (size_t)(end + 1 - text.text);
    for (size_t i = 0; i < sizeof entities / sizeof *entities; i++)
        if (cd_xml_text_is((cd_xml_text){text.text, *length}, entities[i] + 1))
            return (unsigned long)entities[i][0];
    bool is_hex = text.text[1] == '#' && text.text[2] == 'x';
    unsigned long code = text.text[1] == '#' ? strtoul(text.text + 2 + is_hex, NULL, is_hex ? 16 : 10) : 0;
    return code < 0x110000 ? code : 0;
}

size_t cd_xml_decode(cd_xml_text text, char *out, size_t room) {
    static const unsigned char leads[] = {0, 0xc0, 0xe0, 0xf0};
    size_t size = 0;
    for (size_t i = 0, length = 1; i < text.size && size + 4 < room; i += length) {
        unsigned long code = read_reference((cd_xml_text){text.text + i, text.size - i}, &length);
        int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
        length = code ? length : 1;
        out[size++] = code ? (char)(leads[more] | code >> 6 * more) : text.text[i];
        while (more-- > 0)
            out[size++] = (char)(0x80 | (code >> 6 * more & 0x3f));
    }
    out[size] = 0;
    return size;
}
