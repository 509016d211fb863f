// A flow as a texture for the caller's shaders.
#include "flow/flow.h"
#include "gl/gl.h"

wake_status wake_gl_export_flow(wake_gl *self, wake_flow *flow, int member,
                                wake_gl_texture *texture) {
    // The default border color is zero: still water.
    static const gl_format format = {GL_RG32F, GL_CLAMP_TO_BORDER, GL_RG, GL_FLOAT,
                                     sizeof(float[2])};
    const flow_grid *grid = &flow->grid;
    const float *pairs = nullptr;
    TRY(check_range("member", member, 0, grid->members - 1));
    TRY(flow_interleave(flow, WAKE_LAYER_VELOCITY, member, 0, grid->rows, &pairs));

    const gl_state state = gl_state_take(&self->functions);
    const wake_status status = gl_stream_fill(&self->functions, &self->flow, &format, flow->device,
                                              pairs, grid->columns, grid->rows, grid->pitch);
    gl_state_restore(&self->functions, &state);
    self->last = &self->flow;

    wake_flow_info info;
    wake_flow_describe(flow, &info);
    texture->name = self->flow.texture;
    for (int axis = 0; axis < 2; axis++) {
        texture->scale[axis] = 1 / (info.cell_size * (axis == 0 ? info.columns : info.rows));
        texture->offset[axis] = -info.origin[axis] * texture->scale[axis];
    }
    return status;
}
