/*
 * PCRE2, iconv and SQLite have their own allocators. The linker's --wrap sends the calls that open
 * and close their handles here, so that the sandbox can close those that an exit leaves open.
 */
#include <iconv.h>
#include <search.h>
#include <sqlite3.h>

#include "parse/regex.h"
#include "sandbox.h"

/* NOLINTBEGIN(bugprone-reserved-identifier) */
__typeof__(regex_compile_at) __real_regex_compile_at, __wrap_regex_compile_at;
__typeof__(regex_compile) __wrap_regex_compile;
__typeof__(regex_free) __real_regex_free, __wrap_regex_free;
__typeof__(iconv_open) __real_iconv_open, __wrap_iconv_open;
__typeof__(iconv_close) __real_iconv_close, __wrap_iconv_close;
__typeof__(sqlite3_open_v2) __real_sqlite3_open_v2, __wrap_sqlite3_open_v2;
__typeof__(sqlite3_close) __real_sqlite3_close, __wrap_sqlite3_close;

static void *regexes, *converters, *connections; /* search trees of the open handles */

Regex *__wrap_regex_compile_at(Slice pattern, Place place)
{
    Regex *regex = __real_regex_compile_at(pattern, place);
    tsearch(regex, &regexes, compare_addresses);
    return regex;
}

Regex *__wrap_regex_compile(Slice pattern)
{
    return __wrap_regex_compile_at(pattern, (Place){0});
}

void __wrap_regex_free(Regex *regex)
{
    tdelete(regex, &regexes, compare_addresses);
    __real_regex_free(regex);
}

iconv_t __wrap_iconv_open(const char *to, const char *from)
{
    iconv_t converter = __real_iconv_open(to, from);
    tsearch(converter, &converters, compare_addresses);
    return converter;
}

int __wrap_iconv_close(iconv_t converter)
{
    tdelete(converter, &converters, compare_addresses);
    return __real_iconv_close(converter);
}

int __wrap_sqlite3_open_v2(const char *path, sqlite3 **connection, int flags, const char *vfs)
{
    const int result = __real_sqlite3_open_v2(path, connection, flags, vfs);
    tsearch(*connection, &connections, compare_addresses);
    return result;
}

int __wrap_sqlite3_close(sqlite3 *connection)
{
    tdelete(connection, &connections, compare_addresses);
    for (sqlite3_stmt *statement; connection && (statement = sqlite3_next_stmt(connection, NULL));)
        sqlite3_finalize(statement);
    return __real_sqlite3_close(connection);
}
/* NOLINTEND(bugprone-reserved-identifier) */

void release_handles(void)
{
    while (regexes)
        __wrap_regex_free(*(Regex **)regexes);
    while (converters)
        __wrap_iconv_close(*(iconv_t *)converters);
    while (connections)
        __wrap_sqlite3_close(*(sqlite3 **)connections);
}
