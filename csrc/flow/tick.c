// The table of fields, and a tick of all those that are on.
#include "flow/flow.h"

#define FIELD_ROW(name, planes, plane_names) {&name##_field, planes, plane_names},
const field_row FIELDS[FIELD_COUNT] = {FIELD_TABLE(FIELD_ROW)};

wake_status flow_check_reach(const char *name, double value, double cells, double limit,
                             double cell_size) {
    if (cells <= limit)
        return WAKE_OK;
    return fail(WAKE_ERROR_VALUE,
                "a %s of %g would reach %.0f cells of %g m in a tick, and the limit is %.0f: lower "
                "%s or the resolution, or raise tick_rate",
                name, value, cells, cell_size, limit, name);
}

wake_status flow_check_fields(const settings *values, double cell_size) {
    for (int i = 0; i < FIELD_COUNT; i++) {
        const field_kind *kind = FIELDS[i].kind;
        if (kind->check && kind->is_on(values))
            TRY(kind->check(values, cell_size));
    }
    return WAKE_OK;
}

static wake_status refresh_field(wake_flow *flow, const field_row *row, flow_field *field) {
    const bool on = row->kind->is_on(&flow->members[0]);
    field_layout layout = {};
    if (on && row->kind->layout)
        layout = row->kind->layout(flow);
    else if (on)
        layout = (field_layout){grid_with_planes(flow->grid, row->planes), flow->cell_size};
    if (layout.cell_size == field->cell_size)
        return WAKE_OK;
    field_release(flow->device, field);
    flow->layout++;
    return on ? field_start(flow->device, layout, field) : WAKE_OK;
}

wake_status flow_refresh_fields(wake_flow *flow) {
    for (int i = 0; i < FIELD_COUNT; i++)
        TRY(refresh_field(flow, &FIELDS[i], &flow->fields[i]));
    return flow->rules_stale ? flow_upload_rules(flow) : WAKE_OK;
}

wake_status flow_prepare_fields(wake_flow *flow) {
    for (int i = 0; i < FIELD_COUNT; i++)
        if (field_is_on(&flow->fields[i]) && FIELDS[i].kind->prepare)
            TRY(FIELDS[i].kind->prepare(flow));
    return WAKE_OK;
}

void flow_tick(wake_flow *flow) {
    for (int i = 0; i < FIELD_COUNT; i++)
        if (field_is_on(&flow->fields[i]))
            FIELDS[i].kind->tick(flow);
}
