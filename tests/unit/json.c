/* Damaged traces, read whole and a few bytes at a time, with the fast path on and off. */
#include "json_oracle.h"

enum { ROUNDS = 20000 };

static void add_records(Buffer *text)
{
    static const char *const numbers[] = {
        "0",   "12.5", "1e-05", "-3", "1.23456e+06", "0.000123456", "123456789012345678.25",
        "7E2", "3.25"};
    static const char *const layouts[][3] = {
        {"{ \"a\" : ", ", \"a rather long name for a key, this\" : ", " }\n"},
        {"{\"a\":", ",\"b\\n\":", "}"},
        {"{\r\n\"}\": ", ",\r\n\"\": ", "\r\n}"},
    };
    const char *const *layout = RANDOM_ITEM(layouts);
    buffer_add(text, SLICE("["));
    for (size_t i = 0, count = 2 + random_below(8); i < count; i++) {
        buffer_add(text, i ? SLICE(",") : SLICE(""));
        for (size_t part = 0; part < 3; part++) {
            buffer_add(text, slice_of(layout[part]));
            buffer_add(text, slice_of(part < 2 ? RANDOM_ITEM(numbers) : ""));
        }
    }
    buffer_add(text, SLICE("]"));
}

static void damage(Buffer *text, Buffer *scratch)
{
    static const char *const insertions[] = {"",  "0",   ".",    "e",    "-",       ",",     "}",
                                             "{", "]",   "[",    "\"",   "\\",      "\n",    " ",
                                             ":", "NaN", "-inf", "null", "\\ud83d", "\"k\":"};
    const size_t place = 1 + random_below(text->size - 1);
    buffer_set(scratch, slice_skip(buffer_slice(text), place + random_below(2)));
    text->size = place;
    buffer_add(text, slice_of(RANDOM_ITEM(insertions)));
    buffer_add(text, random_below(10) ? buffer_slice(scratch) : SLICE(" "));
    buffer_add_byte(text, ' ');
}

/* A repaired text must read as its strict spelling does. */
static void check_repair(const char *loose, const char *strict)
{
    Account ours = account_of(slice_of(loose), 1, true), wanted = yajl_account_of(slice_of(strict));
    CHECK(ours.is_whole && slice_equal(buffer_slice(&ours.values), buffer_slice(&wanted.values)),
          "%s", loose);
    release_account(&ours);
    release_account(&wanted);
}

int main(void)
{
    check_repair("{\"a\tb\": \"\x01\n NaN\"}", "{\"a\\tb\": \"\\u0001\\n NaN\"}");
    check_repair("[\"\\ud83dx\\ude00\\ud83d\\ude00\\\\ud83d\"]",
                 "[\"\\ufffdx\\ufffd\\ud83d\\ude00\\\\ud83d\"]");

    Buffer text = {0}, scratch = {0};
    size_t fast_records = 0;
    for (size_t round = 0; round < ROUNDS; round++) {
        const bool nested = random_below(4) == 0;
        buffer_set(&text, nested ? SLICE("{\"x\":{\"a\":1},\"y\":{\"a\":1},\"z\":{\"a\":1},\"r\":")
                                 : SLICE(""));
        add_records(&text);
        buffer_add(&text, nested ? SLICE("}") : SLICE(""));
        for (size_t faults = random_below(3); faults; faults--)
            damage(&text, &scratch);
        fast_records += check_json(buffer_slice(&text), round % 2 ? SIZE_MAX : 1 + round / 2 % 31);
    }
    CHECK(fast_records > ROUNDS / 2, "the fast path was taken only %zu times", fast_records);
    buffer_release(&text);
    buffer_release(&scratch);
    return 0;
}
