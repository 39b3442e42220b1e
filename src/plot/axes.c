#include "src/plot/axes.h"

#include <math.h>

#include "base/common.h"

static const pen FRAME = {BLACK, 0.7, SOLID}, GRID = {PALE_GREY, 0.5, SOLID};
static const double TICK = 3.5, GAP = 3.0, LINE_HEIGHT = 12.0, BAR_WIDTH = 11.0;

plot_axis axis_over(interval range, double length, const char *name, const char *unit) {
    const int most = GREATER((int)(length / 30.0), 5);
    return (plot_axis){
        .range = range, .ticks = ticks_within(range, most), .name = name, .unit = unit};
}

/* Far beyond the panel it is held back, because Cairo's coordinates have only 24 whole bits. */
static double share_along(const plot_axis *axis, double value) {
    const interval r = axis->range;
    const double share = axis->logarithmic ? log(value / r.low) / log(r.high / r.low)
                                           : (value - r.low) / (r.high - r.low);
    return fmin(fmax(share, -100.0), 100.0);
}

point axes_place(const plot_axes *axes, point value) {
    return (point){axes->corner.x + axes->size.x * share_along(&axes->x, value.x),
                   axes->corner.y + axes->size.y * (1.0 - share_along(&axes->y, value.y))};
}

static point x_tick(const plot_axes *axes, int t) {
    return axes_place(axes, (point){axes->x.ticks.value[t], axes->y.range.low});
}

static point y_tick(const plot_axes *axes, int t) {
    return axes_place(axes, (point){axes->x.range.low, axes->y.ticks.value[t]});
}

void axes_draw_grid(canvas *page, const plot_axes *axes) {
    for (int t = 0; t < axes->x.ticks.count && axes->x.has_grid; t++)
        canvas_line(page, x_tick(axes, t), (point){x_tick(axes, t).x, axes->corner.y}, GRID);
    for (int t = 0; t < axes->y.ticks.count && axes->y.has_grid; t++)
        canvas_line(page, y_tick(axes, t),
                    (point){axes->corner.x + axes->size.x, y_tick(axes, t).y}, GRID);
}

void axes_clip(canvas *page, const plot_axes *axes) {
    cairo_save(page->cr);
    cairo_rectangle(page->cr, axes->corner.x, axes->corner.y, axes->size.x, axes->size.y);
    cairo_clip(page->cr);
}

static void draw_x_axis(canvas *page, const plot_axes *axes) {
    const plot_axis *axis = &axes->x;
    const double below = axes->corner.y + axes->size.y + TICK + GAP;
    for (int t = 0; t < axis->ticks.count; t++) {
        const point at = x_tick(axes, t);
        canvas_line(page, at, (point){at.x, at.y + TICK}, FRAME);
        if (axis->name)
            canvas_text(page, (point){at.x, below},
                        (lettering){.size = SMALL_TYPE, .anchor = {0.5, 1.0}},
                        tick_label(&axis->ticks, t).text);
    }
    if (axis->name)
        canvas_text(page, (point){axes->corner.x + 0.5 * axes->size.x, below + LINE_HEIGHT},
                    (lettering){.size = LABEL_TYPE, .anchor = {0.5, 1.0}},
                    tick_title(&axis->ticks, axis->name, axis->unit).text);
}

/* A tick that points left (side -1) or right (1), with its label. Returns how far that reaches. */
static double draw_side_tick(canvas *page, point at, double side, const char *label) {
    const lettering style = {.size = SMALL_TYPE, .anchor = {side < 0.0, 0.5}};
    canvas_line(page, at, (point){at.x + side * TICK, at.y}, FRAME);
    canvas_text(page, (point){at.x + side * (TICK + GAP), at.y}, style, label);
    return TICK + GAP + canvas_text_width(page, style, label);
}

static void draw_y_axis(canvas *page, const plot_axes *axes) {
    const plot_axis *axis = &axes->y;
    double reach = 0.0;
    for (int t = 0; t < axis->ticks.count; t++)
        reach = fmax(reach,
                     draw_side_tick(page, y_tick(axes, t), -1.0, tick_label(&axis->ticks, t).text));
    if (axis->name)
        canvas_text(
            page, (point){axes->corner.x - reach - 2.0 * GAP, axes->corner.y + 0.5 * axes->size.y},
            (lettering){.size = LABEL_TYPE, .anchor = {0.5, 0.0}, .upwards = true},
            tick_title(&axis->ticks, axis->name, axis->unit).text);
}

void axes_draw_frame(canvas *page, const plot_axes *axes) {
    cairo_rectangle(page->cr, axes->corner.x, axes->corner.y, axes->size.x, axes->size.y);
    canvas_stroke(page, FRAME);
    draw_x_axis(page, axes);
    draw_y_axis(page, axes);
}

void axes_draw_heading(canvas *page, const plot_axes *axes, const plot_heading *heading) {
    const lettering left = {.size = LABEL_TYPE}, right = {.size = LABEL_TYPE, .anchor = {1.0, 0.0}};
    point at = {axes->corner.x, axes->corner.y - 2.0 * GAP};
    const double both = canvas_text_width(page, left, heading->left.text) + LINE_HEIGHT +
                        canvas_text_width(page, right, heading->right.text);
    canvas_text(page, at, left, heading->left.text);
    canvas_text(page, (point){at.x + fmax(axes->size.x, both), at.y}, right, heading->right.text);
    if (!heading->title)
        return;
    at.y -= heading->left.text[0] || heading->right.text[0] ? LINE_HEIGHT + GAP : 0.0;
    lettering title = {.size = TITLE_TYPE, .bold = true};
    const double width = canvas_text_width(page, title, heading->title);
    title.size = fmax(title.size * axes->size.x / fmax(width, axes->size.x), SMALL_TYPE);
    canvas_text(page, at, title, heading->title);
}

/* A pointed end on the side that `height` leads to. */
static void draw_bar_end(canvas *page, point from, double height, colour fill) {
    cairo_move_to(page->cr, from.x, from.y);
    cairo_rel_line_to(page->cr, 0.5 * BAR_WIDTH, height);
    cairo_rel_line_to(page->cr, 0.5 * BAR_WIDTH, -height);
    canvas_colour(page, fill);
    cairo_fill_preserve(page->cr);
    canvas_stroke(page, FRAME);
}

void axes_draw_colour_bar(canvas *page, const plot_axes *axes, const colour_scale *scale,
                          const char *name, const char *unit) {
    const tick_set *levels = &scale->levels;
    const double left = axes->corner.x + axes->size.x + 10.0,
                 top = axes->corner.y + scale->shows_above * BAR_WIDTH,
                 bottom = axes->corner.y + axes->size.y - scale->shows_below * BAR_WIDTH,
                 band = (bottom - top) / (levels->count - 1);
    for (int b = 1; b < levels->count; b++) { /* each over the last, which leaves no seams */
        cairo_rectangle(page->cr, left, top, BAR_WIDTH, (levels->count - b) * band);
        canvas_colour(page, scale->band[b]);
        cairo_fill(page->cr);
    }
    if (scale->shows_below)
        draw_bar_end(page, (point){left, bottom}, BAR_WIDTH, scale->band[0]);
    if (scale->shows_above)
        draw_bar_end(page, (point){left, top}, -BAR_WIDTH, scale->band[levels->count]);
    cairo_rectangle(page->cr, left, top, BAR_WIDTH, bottom - top);
    canvas_stroke(page, FRAME);

    const double stride = band >= 1.3 * SMALL_TYPE ? 1.0 : round_step(1.3 * SMALL_TYPE / band);
    double reach = 0.0;
    for (int t = 0; t < levels->count; t++)
        if (fmod(levels->step > 0.0 ? round(levels->value[t] / levels->step) : t, stride) == 0.0)
            reach = fmax(reach, draw_side_tick(page, (point){left + BAR_WIDTH, bottom - t * band},
                                               1.0, tick_label(levels, t).text));
    canvas_text(page, (point){left + BAR_WIDTH + reach + 2.0 * GAP, 0.5 * (top + bottom)},
                (lettering){.size = LABEL_TYPE, .anchor = {0.5, 1.0}, .upwards = true},
                tick_title(levels, name, unit).text);
}

plot_key key_below(const plot_axes *axes) {
    const double left = axes->corner.x;
    return (plot_key){
        {left, axes->corner.y + axes->size.y + 3.3 * LINE_HEIGHT}, left, left + axes->size.x};
}

point key_add(canvas *page, plot_key *key, double sample_width, const char *text) {
    const lettering style = {.size = SMALL_TYPE, .anchor = {0.0, 0.5}};
    const double width = sample_width + 4.0 + canvas_text_width(page, style, text);
    if (key->next.x > key->left && key->next.x + width > key->right)
        key->next = (point){key->left, key->next.y + LINE_HEIGHT};
    const point sample = key->next;
    canvas_text(page, (point){sample.x + sample_width + 4.0, sample.y}, style, text);
    key->next.x += width + LINE_HEIGHT;
    return sample;
}

void key_add_line(canvas *page, plot_key *key, pen stroke, const char *text) {
    const double length = 16.0;
    const point from = key_add(page, key, length, text);
    canvas_line(page, from, (point){from.x + length, from.y}, stroke);
}

void key_add_patch(canvas *page, plot_key *key, colour fill, const char *text) {
    const double side = 8.0;
    const point at = key_add(page, key, side, text);
    cairo_rectangle(page->cr, at.x, at.y - 0.5 * side, side, side);
    canvas_colour(page, fill);
    cairo_fill(page->cr);
}
