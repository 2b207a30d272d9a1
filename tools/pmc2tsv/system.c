/* A workload's sysinfo.csv and roofline.csv, and the names that old workloads use. */
#include "pmc2tsv.h"

#include <unistd.h>

#include "formats/workload.h"
#include "table/column.h"
#include "value/number.h"

typedef struct {
    const char *old, *current;
} Renaming;

static const Renaming renamed_keys[] = {
    {"gpu_soc", "gpu_arch"},
    {"numSE", "se_per_gpu"},
    {"numCU", "cu_per_gpu"},
    {"numSIMD", "simd_per_cu"},
    {"numSQC", "sqc_per_gpu"},
    {"waveSize", "wave_size"},
    {"maxWavesPerCU", "max_waves_per_cu"},
    {"maxWorkgroupSize", "workgroup_max_size"},
    {"L1", "gpu_l1"},
    {"L2", "gpu_l2"},
    {"sclk", "max_sclk"},
    {"mclk", "max_mclk"},
    {"L2Banks", "total_l2_chan"},
    {"LDSBanks", "lds_banks_per_cu"},
    {"hbmBW", "hbm_bw"},
    {"num_hbm_channels", "num_memory_channels"},
};

static const Renaming renamed_columns[] = {
    {"Index", "Dispatch_ID"},       {"gpu-id", "GPU_ID"},
    {"BeginNs", "Start_Timestamp"}, {"EndNs", "End_Timestamp"},
    {"grd", "Grid_Size"},           {"wgr", "Workgroup_Size"},
    {"lds", "LDS_Per_Workgroup"},   {"scr", "Scratch_Per_Workitem"},
};

/* Old files leave out values that were the same for every GPU at that time. RDNA has no XCDs. */
static const struct {
    const char *key;
    double value;
    bool only_if_old;
} default_numbers[] = {
    {"num_xcd", 1, false}, {"pipes_per_gpu", 4, true}, {"lds_banks_per_cu", 32, true}};

static Slice renamed(Slice name, const Renaming *renamings, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (slice_is_folded(name, renamings[i].old))
            return slice_of(renamings[i].current);
    return name;
}

Slice current_column_name(Slice name)
{
    return renamed(name, renamed_columns, COUNT_OF(renamed_columns));
}

static Slice current_key(Slice key)
{
    return renamed(key, renamed_keys, COUNT_OF(renamed_keys));
}

/* Takes the keys and values from the file's first row, if it has one. */
static void read_keys(System *system)
{
    Table *table = table_open(input_open(system->path), &(DialectHints){.header = HEADER_PRESENT});
    if (table_next(table)) {
        system->count = table->names.count;
        system->keys = arena_copy_all(&system->arena, table->names.items, system->count);
        system->values = arena_copy_all(&system->arena, table->cells, system->count);
    }
    table_close(table);
}

System system_read(const char *directory)
{
    System system = {.directory = directory};
    system.path = workload_file(&system.arena, directory, SLICE("sysinfo"));
    read_keys(&system);
    if (system.count == 0)
        die_at((Place){system.path, 0}, "no row describes the system");
    return system;
}

System system_read_roofline(const char *directory)
{
    System system = {.directory = directory};
    system.path = workload_file(&system.arena, directory, SLICE("roofline"));
    if (access(system.path, F_OK) == 0)
        read_keys(&system);
    return system;
}

void system_release(System *system)
{
    arena_release(&system->arena);
}

static Slice value_of(const System *system, Slice key)
{
    key = current_key(key);
    for (size_t i = 0; i < system->count; i++)
        if (slice_compare_folded(current_key(system->keys[i]), key) == 0)
            return slice_trim(system->values[i]);
    return SLICE("");
}

Slice system_architecture(const System *system)
{
    if (!system->path)
        die("these panels depend on the architecture; name a workload directory");
    const Slice architecture = value_of(system, SLICE("gpu_arch"));
    if (architecture.size == 0)
        die_at((Place){system->path, 0}, "no column gpu_arch or gpu_soc names the architecture");
    return architecture;
}

static bool is_old(const System *system)
{
    const SliceList keys = {.items = system->keys, .count = system->count};
    return column_named(&keys, SLICE("gpu_soc")) != NOT_FOUND;
}

bool system_number(const System *system, Slice name, double *value)
{
    const Slice text = value_of(system, name);
    if (!number_is_missing(text))
        return number_parse(text, value);
    for (size_t i = 0; i < COUNT_OF(default_numbers); i++) {
        if (slice_is(current_key(name), default_numbers[i].key) &&
            (!default_numbers[i].only_if_old || is_old(system))) {
            *value = default_numbers[i].value;
            return true;
        }
    }
    return false;
}
