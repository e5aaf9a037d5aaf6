/* Bytes as text, by RFC 4648. */
#ifndef CD_BASE_BASE64_H
#define CD_BASE_BASE64_H

#include "base/os/file.h"

/* NULL where memory runs out; free ends it. */
char *cd_base64_encode(const void *data, size_t size);
/* In place. Both alphabets are taken, and padding and white space are skipped. */
bool cd_base64_decode(cd_bytes *bytes);

#endif
