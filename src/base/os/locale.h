/* Text that reads the same whatever locale the program has set. */
#ifndef CD_BASE_OS_LOCALE_H
#define CD_BASE_OS_LOCALE_H

/* As strtod, always with a decimal point. */
double cd_read_double(const char *text, char **end);

#endif
