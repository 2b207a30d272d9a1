/* YAML as a tree. This is the only file that uses libyaml. */
#include "pmc2tsv.h"

#include <stdlib.h>
#include <yaml.h>

#include "core/memory.h"
#include "core/simd.h"

enum { MAX_YAML_DEPTH = 64, MAX_MERGED_MIB = 32 };

typedef struct {
    Arena *arena;
    Slice text;
    const char *file;
    yaml_parser_t parser;
    yaml_event_t event;  /* the current one */
    KeySet anchors;      /* the payload points to the anchor's node */
    size_t merged_bytes; /* aliases can make a small file merge without end */
} YamlLoader;

/* The items of a collection that is being read. */
typedef struct {
    YamlItem *items;
    size_t count, capacity;
    KeySet keys;
} ItemList;

static Place place_of(const YamlLoader *loader, yaml_mark_t mark)
{
    return (Place){loader->file, mark.line + 1};
}

static void advance(YamlLoader *loader)
{
    const yaml_parser_t *parser = &loader->parser;
    yaml_event_delete(&loader->event);
    if (yaml_parser_parse(&loader->parser, &loader->event))
        return;
    Place place = place_of(loader, parser->problem_mark);
    if (parser->error == YAML_READER_ERROR && parser->problem_offset <= loader->text.size)
        place.line = 1 + count_byte(loader->text.data, parser->problem_offset, '\n');
    die_at(place, "invalid YAML: %s%s%s", parser->problem ? parser->problem : "out of memory",
           parser->context ? " " : "", parser->context ? parser->context : "");
}

static void set_anchor(YamlLoader *loader, Slice anchor, const Yaml *node)
{
    if (anchor.size == 0)
        return;
    const Yaml **anchored = keyset_insert(&loader->anchors, &anchor, NULL);
    *anchored = node;
}

static const Yaml *find_anchor(const YamlLoader *loader)
{
    const Slice anchor = slice_of((const char *)loader->event.data.alias.anchor);
    const size_t number = keyset_find(&loader->anchors, &anchor);
    if (number == NOT_FOUND)
        die_at(place_of(loader, loader->event.start_mark), "invalid YAML: no anchor is named %s",
               quoted(anchor));
    const Yaml **anchored = keyset_payload(&loader->anchors, number);
    return *anchored;
}

/* Replaces an item, or appends one if `position` is the count. */
static void set_item(ItemList *list, size_t position, YamlItem item)
{
    list->items = grow(list->items, &list->capacity, position + 1, sizeof *list->items);
    list->items[position] = item;
    if (position == list->count)
        list->count++;
}

/* As in PyYAML, a repeated key keeps its first position and its last value. */
static void set_pair(ItemList *list, YamlItem pair)
{
    set_item(list, keyset_add(&list->keys, &pair.key), pair);
}

static void merge_mapping(YamlLoader *loader, ItemList *merged, const Yaml *mapping)
{
    yaml_expect(mapping, YAML_MAPPING, "the value of <<");
    loader->merged_bytes += sizeof *mapping;
    for (size_t i = 0; i < mapping->count; i++) {
        loader->merged_bytes += sizeof(YamlItem) + mapping->items[i].key.size;
        set_pair(merged, mapping->items[i]);
    }
    if (loader->merged_bytes > (size_t)MAX_MERGED_MIB << 20)
        die_at(mapping->place, "<< merges more than the limit of %d MiB", MAX_MERGED_MIB);
}

/* PyYAML merges a list from its end, so that the values of the first mapping win. */
static void merge(YamlLoader *loader, ItemList *merged, const Yaml *value)
{
    if (value->kind != YAML_SEQUENCE) {
        merge_mapping(loader, merged, value);
        return;
    }
    for (size_t i = value->count; i-- > 0;)
        merge_mapping(loader, merged, value->items[i].value);
}

static void release_items(ItemList *list)
{
    free(list->items);
    keyset_release(&list->keys);
}

/* Moves the items into the node, and frees the list. */
static void finish_items(YamlLoader *loader, ItemList *list, Yaml *node)
{
    node->count = list->count;
    node->items = arena_allocate(loader->arena, list->count, sizeof *node->items);
    for (size_t i = 0; i < list->count; i++)
        node->items[i] = list->items[i];
    release_items(list);
}

static void read_scalar(YamlLoader *loader, Yaml *node)
{
    const yaml_event_t *event = &loader->event;
    const Slice text = {(const char *)event->data.scalar.value, event->data.scalar.length};
    const bool is_null = event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
                         (text.size == 0 || slice_is(text, "~") || slice_is_folded(text, "null"));
    node->kind = is_null ? YAML_NULL : YAML_SCALAR;
    node->text = arena_copy(loader->arena, is_null ? SLICE("") : text);
}

static Slice copy_anchor(YamlLoader *loader)
{
    const yaml_event_t *event = &loader->event;
    const yaml_char_t *anchor = NULL;
    if (event->type == YAML_SCALAR_EVENT)
        anchor = event->data.scalar.anchor;
    else if (event->type == YAML_MAPPING_START_EVENT)
        anchor = event->data.mapping_start.anchor;
    else
        anchor = event->data.sequence_start.anchor;
    return anchor ? arena_copy(loader->arena, slice_of((const char *)anchor)) : SLICE("");
}

/* NOLINTBEGIN(misc-no-recursion): bounded by MAX_YAML_DEPTH */
static const Yaml *read_node(YamlLoader *loader, size_t depth);

/* The merged keys come first, wherever `<<` stands. The mapping's own keys replace their values. */
static void read_mapping(YamlLoader *loader, ItemList *list, size_t depth)
{
    ItemList own = {.keys.width = 1};
    while (loader->event.type != YAML_MAPPING_END_EVENT) {
        const Slice key = yaml_expect(read_node(loader, depth), YAML_SCALAR, "a key")->text;
        const Yaml *value = read_node(loader, depth);
        if (slice_is(key, "<<"))
            merge(loader, list, value);
        else
            set_item(&own, own.count, (YamlItem){key, value});
    }
    for (size_t i = 0; i < own.count; i++)
        set_pair(list, own.items[i]);
    release_items(&own);
}

static void read_collection(YamlLoader *loader, Yaml *node, size_t depth)
{
    if (depth == MAX_YAML_DEPTH)
        die_at(node->place, "the YAML is nested deeper than the limit of %d", MAX_YAML_DEPTH);
    node->kind = loader->event.type == YAML_MAPPING_START_EVENT ? YAML_MAPPING : YAML_SEQUENCE;
    ItemList list = {.keys.width = 1};
    advance(loader);
    if (node->kind == YAML_MAPPING)
        read_mapping(loader, &list, depth + 1);
    else
        while (loader->event.type != YAML_SEQUENCE_END_EVENT)
            set_item(&list, list.count, (YamlItem){.value = read_node(loader, depth + 1)});
    finish_items(loader, &list, node);
}

/* Reads the node that starts at the current event, and moves past it. */
static const Yaml *read_node(YamlLoader *loader, size_t depth)
{
    if (loader->event.type == YAML_ALIAS_EVENT) {
        const Yaml *named = find_anchor(loader);
        advance(loader);
        return named;
    }
    Yaml *node = arena_allocate(loader->arena, 1, sizeof *node);
    *node = (Yaml){.place = place_of(loader, loader->event.start_mark), .text = SLICE("")};
    const Slice anchor = copy_anchor(loader);
    if (loader->event.type == YAML_SCALAR_EVENT)
        read_scalar(loader, node);
    else
        read_collection(loader, node, depth);
    set_anchor(loader, anchor, node); /* last, so that a node cannot contain itself */
    advance(loader);
    return node;
}
/* NOLINTEND(misc-no-recursion) */

const Yaml *yaml_read(Arena *arena, Slice text, const char *file)
{
    YamlLoader loader = {.arena = arena,
                         .text = text,
                         .file = file,
                         .anchors = {.width = 1, .payload_size = sizeof(const Yaml *)}};
    if (!yaml_parser_initialize(&loader.parser))
        die("out of memory");
    yaml_parser_set_input_string(&loader.parser,
                                 (const unsigned char *)(text.size ? text.data : ""), text.size);
    ItemList documents = {0};
    for (advance(&loader); loader.event.type != YAML_STREAM_END_EVENT; advance(&loader)) {
        if (loader.event.type == YAML_DOCUMENT_START_EVENT) {
            keyset_reset(&loader.anchors);
            advance(&loader);
            set_item(&documents, documents.count, (YamlItem){.value = read_node(&loader, 0)});
        }
    }
    Yaml *stream = arena_allocate(arena, 1, sizeof *stream);
    *stream = (Yaml){.kind = YAML_SEQUENCE, .place = {file, 0}};
    finish_items(&loader, &documents, stream);
    yaml_parser_delete(&loader.parser);
    keyset_release(&loader.anchors);
    return stream;
}

const Yaml *yaml_find(const Yaml *mapping, const char *key)
{
    for (size_t i = 0; i < mapping->count; i++)
        if (slice_is(mapping->items[i].key, key))
            return mapping->items[i].value;
    return NULL;
}

const Yaml *yaml_expect(const Yaml *node, YamlKind kind, const char *what)
{
    static const char *const kinds[] = {
        [YAML_SCALAR] = "plain text", [YAML_SEQUENCE] = "a list", [YAML_MAPPING] = "a mapping"};
    if (node->kind != kind && node->kind != YAML_NULL)
        die_at(node->place, "%s must be %s, not %s", what, kinds[kind], kinds[node->kind]);
    return node;
}

const Yaml *yaml_require(const Yaml *mapping, const char *key, YamlKind kind)
{
    const Yaml *value = yaml_find(mapping, key);
    if (!value)
        die_at(mapping->place, "the key '%s' is missing", key);
    return yaml_expect(value, kind, key);
}

Slice yaml_text(const Yaml *mapping, const char *key)
{
    const Yaml *value = yaml_find(mapping, key);
    return value ? yaml_expect(value, YAML_SCALAR, key)->text : SLICE("");
}
