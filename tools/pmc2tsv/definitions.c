#include "definitions.h"

static const struct {
    const char *denominator, *words;
} normal_units[] = {
    [PER_WAVE] = {"SQ_WAVES", "per wave"},
    [PER_CYCLE] = {"$GRBM_GUI_ACTIVE_PER_XCD", "per cycle"},
    [PER_SECOND] = {"(End_Timestamp - Start_Timestamp) / 1e9", "per second"},
    [PER_KERNEL] = {"1", "per kernel"},
};

#define BUSY_SIMDS "ROUND(AVG(4 * SQ_BUSY_CU_CYCLES / $GRBM_GUI_ACTIVE_PER_XCD))"

/* These give the values that rocprofiler-compute gives. */
static const struct {
    const char *name, *expression;
} definitions[] = {
    {"GRBM_GUI_ACTIVE_PER_XCD", "GRBM_GUI_ACTIVE / $num_xcd"},
    {"GRBM_COUNT_PER_XCD", "GRBM_COUNT / $num_xcd"},
    {"GRBM_SPI_BUSY_PER_XCD", "GRBM_SPI_BUSY / $num_xcd"},
    {"kernelBusyCycles", "ROUND(AVG((End_Timestamp - Start_Timestamp) / 1000 * $max_sclk))"},
    {"numActiveCUs", "TO_INT(MIN(" BUSY_SIMDS " / $max_waves_per_cu * 8 + MIN(" BUSY_SIMDS
                     " % $max_waves_per_cu, 8), $cu_per_gpu))"},
    {"hbmBandwidth", "$max_mclk / 1000 * 32 * $num_hbm_channels"},
    {"numWavesPerCU", "$max_waves_per_cu"},
    {"freq", "$cur_sclk"},
    {"mclk", "$cur_mclk"},
};

Slice normal_denominator(NormalUnit unit)
{
    return slice_of(normal_units[unit].denominator);
}

Slice normal_words(NormalUnit unit)
{
    return slice_of(normal_units[unit].words);
}

Slice definition_of(Slice name)
{
    for (size_t i = 0; i < COUNT_OF(definitions); i++)
        if (slice_is(name, definitions[i].name))
            return slice_of(definitions[i].expression);
    return SLICE("");
}
