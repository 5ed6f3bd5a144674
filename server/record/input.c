#include "record/input.h"

static void move_to_front(input *from) {
    memmove(from->bytes, from->bytes + from->start, from->end - from->start);
    from->end -= from->start;
    from->start = 0;
}

static bool have(input *from, size_t size) {
    while (from->end - from->start < size) {
        move_to_front(from);
        size_t got =
            from->fill(from->context, from->bytes + from->end, sizeof from->bytes - from->end);
        if (!got)
            return false;
        from->end += got;
    }
    return true;
}

/* This waits until more is wanted, since a line must take effect without the byte after it. */
static void finish_line_end(input *from) {
    if (from->after_return && have(from, 1) && from->bytes[from->start] == '\n')
        from->start++;
    from->after_return = false;
}

line_result input_line(input *from, buffer *line) {
    bool has_any = false, is_too_long = false;

    line->size = 0;
    finish_line_end(from);
    while (have(from, 1)) {
        const uint8_t *start = from->bytes + from->start;
        size_t available = from->end - from->start, size = 0;
        while (size < available && start[size] != '\n' && start[size] != '\r')
            size++;

        has_any = true;
        is_too_long = is_too_long || line->size + size > (size_t)MAX_LINE_MEGABYTES << 20;
        buffer_append(line, start, is_too_long ? 0 : size);
        from->start += size;
        if (size < available) {
            from->after_return = from->bytes[from->start++] == '\r';
            break;
        }
    }

    from->line_number += has_any;
    return !has_any ? LINE_NONE : is_too_long ? LINE_TOO_LONG : LINE_READ;
}

span attachment_take(attachment *rest, size_t unit, size_t max_bytes) {
    input *from = rest->from;
    if (rest->left < unit)
        return (span){0};

    finish_line_end(from);
    if (!have(from, unit))
        return (span){0};
    if (from->start % unit)
        move_to_front(from);

    size_t size = from->end - from->start;
    size = size < max_bytes ? size : max_bytes;
    size = size < rest->left ? size : (size_t)rest->left;
    size -= size % unit;

    span taken = {from->bytes + from->start, size};
    from->start += size;
    rest->left -= size;
    return taken;
}

bool attachment_read(attachment *rest, size_t size, buffer *out) {
    while (size) {
        span taken = attachment_take(rest, 1, size);
        if (!taken.size)
            return false;
        buffer_append(out, taken.data, taken.size);
        size -= taken.size;
    }
    return true;
}

bool attachment_finish(attachment *rest) {
    while (attachment_take(rest, 1, SIZE_MAX).size)
        continue;
    return !rest->left;
}
