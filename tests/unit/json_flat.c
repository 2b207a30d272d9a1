/* Each line that the fast path takes must give the JSON reader the same keys and values. */
#include "parse/json_flat.h"
#include "json_oracle.h"

enum { ROUNDS = 20000, MAX_WIDTH = 3, ROWS = 4 };

static void add_member(Buffer *text, Slice key)
{
    static const char *const numbers[] = {"0", "-1.5", "12.25", "1e-7", "0.30000000000000004"};
    buffer_printf(text, "\"%s\":", key.data);
    add_random_bytes(text, " ", random_below(2));
    if (random_below(2)) {
        buffer_add(text, slice_of(RANDOM_ITEM(numbers)));
        return;
    }
    buffer_add_byte(text, '"');
    add_random_bytes(text, "ab1,:} \xc3", random_below(40));
    buffer_add_byte(text, '"');
}

/* One line in three has a byte changed. */
static void add_line(Buffer *text, const Slice *keys, size_t width)
{
    const size_t start = text->size;
    for (size_t i = 0; i < width; i++) {
        buffer_add(text, slice_of(i == 0 ? "{" : random_below(2) ? "," : ", "));
        add_member(text, keys[i]);
    }
    buffer_add(text, slice_of(random_below(4) ? "}" : "}\r"));
    if (random_below(3) == 0)
        text->data[start + random_below(text->size - start)] = RANDOM_ITEM("\"\\,:{}[ \t\r\n0.e-x");
    buffer_add_byte(text, '\n');
}

static void log_member(Buffer *log, Slice key, Slice value)
{
    buffer_printf(log, "%.*s=%.*s\n", (int)key.size, key.data, (int)value.size, value.data);
}

static void log_record(void *log, Json *json, const JsonNode *record)
{
    (void)json;
    for (const JsonNode *member = record->first; member; member = member->next)
        log_member(log, member->key, member->text);
}

static void check_line(Slice line, const Slice *keys, const Slice *cells, size_t width)
{
    Buffer found = {0}, wanted = {0};
    for (size_t i = 0; i < width; i++)
        log_member(&found, keys[i], cells[i]);
    const JsonQuery query = {".", NULL, log_record};
    MemorySource memory = {{memory_read, memory_close}, line, SIZE_MAX};
    Input *input = input_from_source("test", &memory.source);
    json_read_records(input,
                      &(JsonRequest){.queries = &query, .query_count = 1, .context = &wanted});
    input_close(input);
    CHECK(slice_find(line, '\n') == line.size - 1 &&
              slice_equal(buffer_slice(&found), buffer_slice(&wanted)),
          "%.*s", (int)line.size, line.data);
    buffer_release(&found);
    buffer_release(&wanted);
}

int main(void)
{
    static const char *const names[] = {
        "",     "k",    "thirteen_long", "a_key_of_more_than_sixteen_bytes",
        "a\\b", "a\"b", "x_ms",          "y_ms"};
    Buffer text = {0};
    Arena arena = {0};
    size_t taken = 0;
    for (int round = 0; round < ROUNDS; round++) {
        Slice keys[MAX_WIDTH], cells[ROWS * MAX_WIDTH];
        const size_t width = 1 + random_below(MAX_WIDTH);
        for (size_t i = 0; i < width; i++)
            keys[i] = slice_of(RANDOM_ITEM(names));
        text.size = 0;
        for (size_t row = 0; row < ROWS; row++)
            add_line(&text, keys, width);
        memset(buffer_reserve(&text, INPUT_PADDING), 0, INPUT_PADDING);

        const FlatLayout layout = flat_layout(keys, width, &arena);
        const char *starts[ROWS + 1];
        const size_t count = flat_split(&layout, buffer_slice(&text), ROWS, cells, starts);
        for (size_t row = 0; row < count; row++)
            check_line(slice_between(starts[row], starts[row + 1]), keys, cells + row * width,
                       width);
        taken += count;
        arena_reset(&arena);
    }
    CHECK(taken > ROUNDS / 2, "the fast path was taken only %zu times", taken);
    buffer_release(&text);
    arena_release(&arena);
    return 0;
}
